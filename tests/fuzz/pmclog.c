/* A pmclog, as a recording and through each conversion. */
#include "harness/trace/convert.h"
#include "harness/trace/recording.h"
#include "tests/fuzz/fuzz.h"

static bool
begin(struct source *in, const uint8_t *data, size_t size)
{
	return (source_begin(
		    in, "input", fmemopen((void *)data, size, "r"), nullptr) &&
	    pmclog_recognise(in));
}

static void
summarise(struct source *in, size_t choice, FILE *out)
{
	static const struct hints hints[] = { {},
		{ .tsc_khz = 1, .busy_khz = 3000000 },
		{ .busy_ppm = PPM / 2 } };
	GError *error = nullptr;
	g_autoptr(recording)
	    r = recording_read(in, &hints[choice % nitems(hints)], &error);

	fuzz_check(r != nullptr, &error);
	if (r == nullptr)
		return;
	recording_write_json(r, out);
	if (r->missing == nullptr)
		trace_write_csv(r->trace, r->duration_ps, out);
}

static void
convert(struct source *in, size_t choice, FILE *out)
{
	static const char *const formats[] = { "jsonl", "folded", "pmclog" };
	static char *patterns[] = { "*0", nullptr };
	g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
	struct conversion c = { formats[choice % nitems(formats)],
		choice & 1 ? patterns : nullptr,
		choice & 2 ? patterns : nullptr, notes };
	GError *error = nullptr;

	fuzz_check(convert_log(&c, in, out, &error), &error);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static FILE *null;
	struct source in;

	if (null == nullptr)
		null = fopen("/dev/null", "w");
	if (begin(&in, data, size))
		summarise(&in, size / 4, null);
	source_close(&in);
	if (begin(&in, data, size))
		convert(&in, size / 4, null);
	source_close(&in);
	return (0);
}
