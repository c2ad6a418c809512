/* Text recordings.  What one gives must also survive being saved as CSV. */
#include "harness/trace/recording.h"
#include "tests/fuzz/fuzz.h"

static struct recording *
read_bytes(const void *data, size_t size, const struct hints *hints)
{
	struct recording *r = nullptr;
	GError *error = nullptr;
	struct source in;

	if (source_begin(
		&in, "input", fmemopen((void *)data, size, "r"), &error))
		r = recording_read(&in, hints, &error);
	source_close(&in);
	fuzz_check(r != nullptr, &error);
	return (r);
}

static void
check_copy(const struct recording *r)
{
	g_autoptr(recording) copy = nullptr;
	g_autofree char *text = nullptr;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	trace_write_csv(r->trace, r->duration_ps, out);
	fclose(out);
	copy = read_bytes(text, size, &r->hints);
	g_assert(copy != nullptr && copy->duration_ps == r->duration_ps);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct hints hints[] = { {},
		{ PS_PER_S, 2000000, .busy_khz = 3000000, .cpus = 4 },
		{ 8000000 * PS_PER_S, .busy_ppm = 1, .cpus = 1 } };
	g_autoptr(recording)
	    r = read_bytes(data, size, &hints[size % nitems(hints)]);
	static FILE *null;

	if (null == nullptr)
		null = fopen("/dev/null", "w");
	if (r == nullptr)
		return (0);
	recording_write_json(r, null);
	recording_write_text(r, null);
	if (r->missing == nullptr)
		check_copy(r);
	return (0);
}
