#include "harness/report/writer.h"

#include "tests/unit/unit.h"

static const struct subject module = { SUBJECT_MODULE, "hwpmc.ko" };

static char *
written(const struct report *r, const char *format)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	report_write(r, format, out);
	fclose(out);
	return (text);
}

/* One more result, with one finding. */
static struct reported *
add(struct report *r, char *rule, char *kind, char *location)
{
	struct result *result = report_add(r, "step", "zen2");
	struct reported *f = g_new(struct reported, 1);

	*f = (struct reported){ result, rule, kind, "wrong", "", location };
	g_ptr_array_add(result->findings, f);
	return (f);
}

TEST(faults_gather_by_rule_kind_and_place_with_new_ones_first)
{
	struct report *r = report_new("check", &module);
	g_autoptr(GPtrArray) faults = nullptr;

	add(r, "period", "steady", "a.c:1")->known = KNOWN_TO_BASELINE;
	add(r, "panic", "null-in-start", "a.c:1");
	add(r, "panic", "null-in-stop", "a.c:1");
	add(r, "panic", "null-in-stop", "a.c:2");
	add(r, "period", "steady", "a.c:1");
	faults = report_faults(r);
	ck_assert_uint_eq(faults->len, 4);
	ck_assert_uint_eq(faults_count_new(faults), 3);
	ck_assert_str_eq(FAULT(faults, 0)->first->rule, "period");
	ck_assert_str_eq(
	    fault_extent(FAULT(faults, 1)), "step (zen2), and 1 more run");
	ck_assert_str_eq(FAULT(faults, 2)->first->location, "a.c:2");
}
END_TEST

TEST(markdown_fits_a_comment_and_says_what_it_left_out)
{
	struct report *r = report_new("check", &module);
	const char *text;

	for (int i = 0; i < 3000; i++)
		add(r, "panic", "null", g_strdup_printf("a.c:%d", i + 1));
	text = written(r, "markdown");
	ck_assert_uint_lt(strlen(text), 65536);
	ck_assert_ptr_nonnull(strstr(text, "3000 new findings"));
	ck_assert(
	    g_str_has_suffix(text, "more, which the other formats list\n"));
}
END_TEST

static const char *const nothing_run[][2] = {
	{ "tap", "ok 1 - step (zen2) # SKIP no sampler\n" },
	{ "tap", "\nBail out!" },
	{ "junit", "<skipped message=\"no sampler\"/>" },
	{ "sarif", "\"executionSuccessful\": false" },
	{ "markdown", "no result" },
};

TABLE_TEST(a_report_of_skips_alone_is_no_pass, nitems(nothing_run))
{
	struct report *r = report_new("check", &module);

	report_add(r, "step", "zen2")->skipped = "no sampler";
	ck_assert_ptr_nonnull(
	    strstr(written(r, nothing_run[_i][0]), nothing_run[_i][1]));
}
END_TEST

/* Valid UTF-8, with no markup and nothing that XML forbids but for ours. */
TEST(any_bytes_become_text)
{
	static const char alphabet[] =
	    "<>&#x;1\"'%\n\r\t\x01\x7F\xC2\x85\xEF\xBF\xFF";
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);
	g_autoptr(GRegex) safe = g_regex_new(
	    "^<a>([^<>&\"'\\x00-\\x08\\x0B-\\x1F\\x7F-\\x9F\\x{FFFE}\\x{FFFF}]|"
	    "&(lt|gt|amp|quot|apos|#39);)*</a>$",
	    0, 0, nullptr);
	char bytes[13] = "", text[200];
	FILE *out;

	for (int round = 0; round < 5000; round++) {
		for (size_t i = 0; i < sizeof(bytes) - 1; i++)
			bytes[i] = alphabet[g_rand_int_range(
			    rand, 0, sizeof(alphabet) - 1)];
		out = fmemopen(text, sizeof(text), "w");
		markup(out, "<a>%s</a>", bytes);
		fclose(out);
		if (!g_utf8_validate(text, -1, nullptr) ||
		    !g_regex_match(safe, text, 0, nullptr))
			ck_abort_msg("%s", text);
	}
}
END_TEST
