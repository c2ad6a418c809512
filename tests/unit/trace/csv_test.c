#include "tests/unit/trace/text.h"

#define HEAD "time_s,cpu,mhz,busy\n"

/* All are one trace. */
static const char *const spellings[] = {
	HEAD "0,*,3000,1\n0.5,1,1500.5,0.25\n",
	HEAD "0,*,3000\n0.5,1,1500.5,0.25",
	"\xEF\xBB\xBFtime_s,cpu,mhz,busy\r\n0,*,3000,1\r\n0.5,1,1500.5,.25\r\n",
	"time_s,cpu,mhz,busy\r0,*,3e3,1\r5E-1,1.0,1500.50,25%\r",
	"sep=;\nTime (s);CPU;MHz;Busy\n0;*;3 "
	"000;1\n0,5;1;1.500,5;25\xC2\xA0%\n",
	"busy\tmhz\tcpu\ttime_s\n1\t3000\t*\t0\n0,25\t1500,5\t1\t0,5\n",
	" time_s  cpu     mhz  busy\n    0    *    3000     1\n  0.5\t1  "
	"1500.5  0.25\n",
	"A title,,,\n\n" HEAD
	"s,,MHz,\n,,,\n# a remark, \"open\n0,*,3000,1,,\n" HEAD
	"#0.2,0,800,1\n0.5,1,\"1,500.5\",0.25\n",
	"\"time_s\",\"cpu\",\"mhz\",\"busy\",\"note\"\n\"0\",\"*\",\"3000\","
	"\"1\",\"two\nlines, \"\"quoted\"\"\"\n0.5,1,1500.5,0.25,5\" disk\n",
	"```\n" HEAD "0,*,3000,1\n0.5,1,800,1\n0.5,1,1500.5,0.25\n```\n",
};

TABLE_TEST(spellings_read_alike, nitems(spellings))
{
	expect_rows(
	    &(struct reading){ spellings[_i], "0,*,3000,1 0.5,1,1500.5,0.25" });
}
END_TEST

TEST(a_halted_cpu_needs_no_clock)
{
	expect_rows(&(struct reading){
	    HEAD "0,0,2000,1\n1,0,0,0\n", "0,0,2000,1 1,0,2000,0" });
}
END_TEST

static const struct reading faults[] = {
	{ "", "t: it is empty" },
	{ HEAD, "t: there are no rows below the header" },
	{ "time,cpu,mhz\n0,0,1\n", "t: *no header row names*" },
	{ "\xFF\xFEt", "t: it is UTF-16*" },
	{ "\x1F\x8B\x08", "t: *zcat" },
	{ "time_s,cpu,mhz,MHz\n", "t:1: two columns are named mhz" },
	{ "time_s,cpu,mhz,Busy%\n0,0,1,50\n", "t:1: is column 'Busy%'*" },
	{ HEAD "0,0,\"3,000\",1\n", "t:2: mhz: '3,000' is ambiguous*" },
	{ "time_s;cpu;mhz\n0;0;3.000\n", "t:2: mhz: '3.000' is ambiguous*" },
	{ "time_s;cpu;mhz\n0;0;3,000\n", "t:2: mhz: '3,000' is ambiguous*" },
	{ HEAD "0,5,0,3000,1\n", "t:2: more cells than the header*" },
	{ HEAD "ms,,MHz,\n0,0,1,1\n", "t:2: time_s: 'ms'*" },
	{ HEAD "#DIV/0!,0,3000,1\n", "t:2: time_s: '#DIV/0!'*" },
	{ HEAD "-1,0,3000,1\n", "t:2: time_s: '-1'*" },
	{ HEAD "1700000000,0,3000,1\n", "t:2: time_s: *100 days" },
	{ HEAD "0,1024,3000,1\n", "t:2: cpu: '1024'*" },
	{ HEAD "0,0.5,3000,1\n", "t:2: cpu: '0.5'*" },
	{ HEAD "0,0,,1\n", "t:2: mhz: the cell is empty" },
	{ HEAD "0,0,NaN,1\n", "t:2: mhz: 'NaN'*" },
	{ HEAD "0,0,0,1\n", "t:2: 0 MHz is not a frequency*" },
	{ HEAD "0,0,3000000000,1\n", "t:2: 3e+09 MHz is not a frequency*" },
	{ HEAD "0,0,3000,50\n", "t:2: busy: '50' is not a share*" },
	{ HEAD "2,0,3000,1\n\n1,0,3000,1\n",
	    "t:4: time goes back from 2 s to 1 s*" },
	{ HEAD "0,0,\"3000,1\n1,0,3000,1\n",
	    "t:3: a quotation mark is never closed" },
	{ HEAD "0,0,3000,1\n7,1,3000,1\n",
	    "note: CPU 1's first row is at 7 s;*" },
	{ HEAD "0,0,3000,1\n", "note: --busy is ignored*", { .busy_ppm = 1 } },
	{ HEAD "0,0,3000,\n", "note: an empty busy cell*" },
	{ HEAD "0,1,3000,1\n0,5,3000,1\n",
	    "note: nothing is known of CPU 0,2-4;*" },
};

TABLE_TEST(a_fault_is_named_with_its_line, nitems(faults))
{
	expect_message(&faults[_i]);
}
END_TEST

/* Each CRLF in turn falls across the end of the first window. */
TABLE_TEST(no_line_is_lost_between_windows, 12)
{
	g_autoptr(GString) text = g_string_new("time_s,cpu,mhz");
	g_autoptr(GError) error = nullptr;
	g_autofree char *want = nullptr;
	unsigned lines = 1;

	g_string_append_printf(text, "%*s\r\n", _i, "");
	for (; text->len < SOURCE_WINDOW + 100; lines++)
		g_string_append(text, "0,0,3000.5\r\n");
	g_string_append(text, "x");
	ck_assert_ptr_null(
	    read_text(text->str, text->len, &(struct hints){}, &error));
	want = g_strdup_printf("t:%u: time_s: 'x'*", lines + 1);
	ck_assert_msg(
	    g_pattern_match_simple(want, error->message), "%s", error->message);
}
END_TEST

TEST(a_line_past_the_limit_is_refused)
{
	g_autofree char *line = g_strnfill(SOURCE_WINDOW, '1');
	g_autofree char *text = g_strconcat(HEAD, line, nullptr);

	expect_message(&(struct reading){ text, "t:2: *limit of 1 MiB" });
}
END_TEST
