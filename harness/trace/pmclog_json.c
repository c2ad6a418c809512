/*
 * A record as a line of JSON, with the keys of `pmc filter -j'.  Unlike there,
 * counts are numbers and strings are escaped.  Addresses stay strings, since
 * many readers keep only 53 bits of a number.
 */
#include <jansson.h>

#include "harness/trace/convert.h"
#include "harness/util/put.h"

#define MAX_HEAD 512

char *
json_quote(const char *text, size_t size)
{
	g_autofree char *valid = g_utf8_make_valid(text, (gssize)size);
	json_auto_t *string = json_string(valid);

	return (json_dumps(string, JSON_ENCODE_ANY));
}

static char *
put_field(char *at, const struct pmclog_field_info *field, uint64_t value)
{
	if (field->name == nullptr)
		return (at);
	at = put_text(put_text(put_text(at, ",\""), field->name), "\":");
	if (field->shown == SHOWN_HEX)
		return (put_hex(put_text(at, "\""), value, '"'));
	if (field->shown == SHOWN_SIGNED && value > INT32_MAX) {
		*at++ = '-';
		value = -(uint32_t)value;
	}
	return (put_number(at, value, ',') - 1);
}

static void
write_member(const char *key, const char *json, FILE *out)
{
	if (json == nullptr)
		return;
	fputs_unlocked(",\"", out);
	fputs_unlocked(key, out);
	fputs_unlocked("\":", out);
	fputs_unlocked(json, out);
}

static char *
put_sample(char *at, const struct pmclog_record *r)
{
	uint64_t flags = r->of[PL_CPUFLAGS];

	at = put_number(
	    put_text(at, ",\"cpu\":"), flags >> PMCLOG_CPU_SHIFT, ',');
	at = put_text(at,
	    flags & PMCLOG_USERMODE ? "\"usermode\":true,\"pc\":" :
				      "\"usermode\":false,\"pc\":");
	return (put_addresses(at, r->tail, r->tail_size / sizeof(uint64_t)));
}

void
pmclog_write_json(const struct pmclog_record *r, const char *process,
    const char *thread, FILE *out)
{
	static char line[MAX_HEAD + PMCLOG_MAX_RECORD / 8 * PUT_MAX];
	g_autofree char *text = nullptr;
	char *at = put_text(put_text(line, "{\"type\":\""), r->layout->name);

	at = put_number(put_text(at, "\",\"tsc\":"), r->tsc, ',') - 1;
	for (const uint8_t *f = r->layout->fields; *f != PL_NONE; f++)
		at = put_field(at, &pmclog_fields[*f], r->of[*f]);
	if (r->type == PMCLOG_CALLCHAIN)
		at = put_sample(at, r);
	else if (strcmp(r->layout->name, "unknown") == 0)
		at = put_number(put_text(at, ",\"code\":"), r->type, ',') - 1;
	else if (r->layout->text != nullptr)
		text = json_quote(r->tail, r->tail_size);
	fwrite_unlocked(line, 1, (size_t)(at - line), out);
	write_member(r->layout->text, text, out);
	write_member("pcomm", process, out);
	write_member("tdname", thread, out);
	fputs_unlocked("}\n", out);
}
