#include <string.h>

#include "harness/util/yaml.h"
#include "tests/unit/unit.h"

struct thing {
	uint32_t count;
	uint64_t time_ps;
	bool is_on;
	int colour;
	char **names;
};

/* Returns the error's message, or NULL. */
static const char *
read_thing(const char *text, struct thing *t)
{
	static const char *const colours[] = { "red", "green", nullptr };
	static const struct field fields[] = {
		{ "version", bind_version, .max = 1 },
		{ FIELD(struct thing, count, "count", bind_integer), .min = 1,
		    .max = 99 },
		{ FIELD(struct thing, time_ps, "time", bind_duration) },
		{ FIELD(struct thing, is_on, "on", bind_bool) },
		{ FIELD(struct thing, colour, "colour", bind_enum),
		    .names = colours },
		{ FIELD(struct thing, names, "names", bind_strings) },
		{},
	};
	g_autoptr(GHashTable) set = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GError) error = nullptr;
	struct binder b = { .variables = set, .err = &error };

	*t = (struct thing){};
	g_hash_table_insert(set, "n", "7");
	if ((b.file = yaml_file_parse("f", text, &error)) != nullptr)
		bind_mapping(&b, bind_root(&b), fields, t);
	yaml_file_free(b.file);
	return (error != nullptr ? g_intern_string(error->message) : nullptr);
}

TEST(variables_are_filled_in_and_one_value_is_a_list)
{
	struct thing t;

	ck_assert_ptr_null(read_thing("{count: 1$n, names: $n-$}", &t));
	ck_assert_uint_eq(t.count, 17);
	ck_assert_str_eq(t.names[0], "7-$");
	ck_assert_ptr_null(t.names[1]);
	g_strfreev(t.names);
}
END_TEST

static const char *const mistakes[][2] = {
	{ "", "f: is empty" },
	{ "- 1", "f:1: expected 'key: value' pairs" },
	{ "on: yes\ncuont: 1", "f:2: unknown key 'cuont'; expected one of" },
	{ "count: 1\nCOUNT: 2", "f:2: 'count' is given twice" },
	{ "count: &a 1\ncount: *a", "f:2: 'count' is given twice" },
	{ "\ncount: 100", "f:2: count: '100' is not a whole number from 1" },
	{ "count:", "f:1: count: '' is not a whole number" },
	{ "count: \"1\\02\"", "f:1: a value cannot hold a zero byte" },
	{ "count: [1]", "f:1: expected a single value" },
	{ "count: $m", "f:1: $m is not set" },
	{ "colour: blue", "f:1: colour: 'blue' is not one of: red, green" },
	{ "version: 2", "f:1: format version 2 needs a newer pmcsim" },
	{ "on: no\n---\non: yes", "f:2: a second YAML document" },
	{ "names: [[[[[[[[[[[[[[[[[[", "f:1: nested too deeply" },
	{ "names: &a [*a]", "f:1: expected a single value" },
	{ "on: 'no", "f:1: not valid YAML" },
	{ "on: \xE9t\xE9", "f: byte 6: " },
};

TABLE_TEST(a_mistake_is_named_with_its_place, nitems(mistakes))
{
	struct thing t;
	const char *message = read_thing(mistakes[_i][0], &t);

	ck_assert_msg(
	    message != nullptr && g_str_has_prefix(message, mistakes[_i][1]),
	    "got: %s", message);
}
END_TEST

/* 90,000 of them fit in a scenario, and took libyaml twelve seconds. */
TEST(anchors_are_limited)
{
	g_autoptr(GString) text = g_string_new("names:\n");
	struct thing t;

	for (int i = 0; i < 1000; i++)
		g_string_append_printf(text, "- &a%d x\n", i);
	ck_assert_ptr_null(read_thing(text->str, &t));
	g_strfreev(t.names);
	ck_assert_str_eq(read_thing(g_string_append(text, "- &b []")->str, &t),
	    "f:1002: more than the limit of 1000 anchors");
}
END_TEST

static char *
write_thing(GRand *r, const struct thing *t)
{
	bool flows = g_rand_boolean(r);
	const char *between = flows ? ", " :
	    g_rand_boolean(r)	    ? "\r\n" :
				      "\n\n";
	g_autofree char *count = g_strdup_printf("Count: '%u'", t->count);
	g_autofree char *time = g_strdup_printf(
	    "time: %luns", t->time_ps / 1000);
	const char *pairs[] = { count, time, t->is_on ? "ON: True" : "on: no",
		t->colour != 0 ? "colour: GREEN" : "\"colour\": red" };
	GString *text = g_string_new(flows ? "{" : "# A title\n");
	int first = g_rand_int_range(r, 0, 4), step = g_rand_boolean(r) ? 1 : 3;

	for (int i = 0; i < 4; i++)
		g_string_append_printf(
		    text, "%s%s", pairs[(first + i * step) % 4], between);
	return (g_string_free(g_string_append(text, flows ? "}" : ""), FALSE));
}

TEST(order_style_and_letter_case_change_nothing)
{
	g_autoptr(GRand) r = g_rand_new_with_seed(1);
	struct thing got, want = {};

	for (int i = 0; i < 500; i++) {
		want.count = g_rand_int_range(r, 1, 100);
		want.time_ps = (uint64_t)g_rand_int(r) * 1000;
		want.is_on = g_rand_boolean(r);
		want.colour = g_rand_boolean(r);
		g_autofree char *text = write_thing(r, &want);

		ck_assert_ptr_null(read_thing(text, &got));
		ck_assert_msg(got.count == want.count &&
			got.time_ps == want.time_ps &&
			got.is_on == want.is_on && got.colour == want.colour,
		    "%s", text);
	}
}
END_TEST
