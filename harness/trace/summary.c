/* What a recording holds, as JSON and as text.  What is not known is null. */
#include "harness/trace/recording.h"
#include "harness/util/units.h"

#define KEY_WIDTH 22

static json_t *
real_if(bool is_known, double value)
{
	return (is_known ? json_real(value) : json_null());
}

static void
add_extent(json_t *root, const char *name, struct extent e, double unit)
{
	g_autofree char *min = g_strconcat("min_", name, nullptr);
	g_autofree char *max = g_strconcat("max_", name, nullptr);

	json_object_set_new(root, min, real_if(e.is_known, e.min / unit));
	json_object_set_new(root, max, real_if(e.is_known, e.max / unit));
}

static json_t *
summarise(const struct recording *r)
{
	bool is_timed = r->duration_ps != 0 || r->missing == nullptr;
	json_t *notes = json_array();
	json_t *root = json_pack("{si ss si so so}", "version", 1, "format",
	    r->format, "cpus", MAX(r->cpus, 1), "duration_s",
	    real_if(is_timed, (double)r->duration_ps / PS_PER_S), "tsc_mhz",
	    real_if(r->tsc_khz != 0, r->tsc_khz / 1000.0));

	add_extent(root, "mhz", r->busy_khz, 1000);
	add_extent(root, "busy", r->busy_ppm, PPM);
	add_extent(root, "average_mhz", r->average_khz, 1000);
	json_object_set_new(
	    root, "rows", json_integer((json_int_t)r->trace->rows));
	json_object_update(root, r->details);
	for (unsigned i = 0; i < r->notes->len; i++)
		json_array_append_new(notes, json_string(r->notes->pdata[i]));
	json_object_set_new(root, "notes", notes);
	json_object_set_new(root, "missing", json_pack("s?", r->missing));
	return (root);
}

void
recording_write_json(const struct recording *r, FILE *out)
{
	json_auto_t *root = summarise(r);

	json_dumpf(root, out, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
	fputc('\n', out);
}

static void
write_extent(const char *name, struct extent e, double unit, FILE *out)
{
	if (e.is_known)
		fprintf(out, "%-*s%.7g to %.7g\n", KEY_WIDTH, name,
		    e.min / unit, e.max / unit);
	else
		fprintf(out, "%-*snot known\n", KEY_WIDTH, name);
}

static void
write_details(json_t *details, FILE *out)
{
	const char *key;
	json_t *value;

	json_object_foreach(details, key, value)
	{
		g_autofree char *name = g_strdelimit(g_strdup(key), "_", ' ');

		fprintf(out, "%-*s", KEY_WIDTH, name);
		json_dumpf(value, out,
		    JSON_ENCODE_ANY | JSON_ENSURE_ASCII |
			JSON_REAL_PRECISION(4));
		fputc('\n', out);
	}
}

void
recording_write_text(const struct recording *r, FILE *out)
{
	fprintf(out, "%-*s%s\n%-*s", KEY_WIDTH, "format", r->format, KEY_WIDTH,
	    "cpus");
	if (r->cpus != 0)
		fprintf(out, "%u\n", r->cpus);
	else
		fputs(r->missing == nullptr ? "any number\n" : "not known\n",
		    out);
	fprintf(out, "%-*s%s\n", KEY_WIDTH, "duration",
	    r->duration_ps != 0 || r->missing == nullptr ?
		format_duration((double)r->duration_ps).s :
		"not known");
	if (r->tsc_khz != 0)
		fprintf(out, "%-*s%.7g\n", KEY_WIDTH, "TSC MHz",
		    r->tsc_khz / 1000.0);
	write_extent("busy MHz", r->busy_khz, 1000, out);
	write_extent("busy share", r->busy_ppm, PPM, out);
	write_extent("average MHz", r->average_khz, 1000, out);
	write_details(r->details, out);
	for (unsigned i = 0; i < r->notes->len; i++)
		fprintf(out, "# note: %s\n", (char *)r->notes->pdata[i]);
}
