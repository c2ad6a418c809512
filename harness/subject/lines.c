#include "harness/subject/lines.h"

#include "harness/util/file.h"

#define MAX_TEXT 160

struct row {
	uintptr_t address;
	struct source_line line;
};

static const struct subject *indexed;
static GArray *rows;
static GHashTable *texts;  /* by location */
static GHashTable *places; /* by address */

static void
add_row(uintptr_t address, struct source_line line, void *arg)
{
	struct row r = { address, line };

	g_array_append_val(rows, r);
}

static int
compare_rows(const void *a, const void *b)
{
	const struct row *x = a, *y = b;

	return ((x->address > y->address) - (x->address < y->address));
}

static void
add_texts(const GArray *lines)
{
	for (unsigned i = 0; i < lines->len; i++)
		g_hash_table_insert(texts,
		    g_strdup_printf(
			"%s:%u", LINE(lines, i).file, LINE(lines, i).number),
		    (void *)LINE(lines, i).text);
}

void
lines_index(const struct subject *s)
{
	if (s == indexed)
		return;
	indexed = s;
	rows = g_array_new(FALSE, FALSE, sizeof(struct row));
	texts = g_hash_table_new(g_str_hash, g_str_equal);
	places = g_hash_table_new(nullptr, nullptr);
	debug_each_row(s->debug, add_row, nullptr);
	g_array_sort(rows, compare_rows);
	for (unsigned i = 0; s->graft != nullptr && i < s->graft->blocks->len;
	    i++)
		add_texts(BLOCK(s->graft, i)->lines);
}

static struct source_line
line_at(uintptr_t address)
{
	const struct row *r = (struct row *)(void *)rows->data;
	unsigned high = rows->len, low = 0, middle;

	while (low < high) {
		middle = (low + high) / 2;
		if (r[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return (low > 0 ? r[low - 1].line : (struct source_line){ "", 0 });
}

/* With single blanks; NULL for a brace, or what a scenario could not hold. */
char *
lines_text(const struct subject *s, const char *location)
{
	g_autofree char *file = g_strndup(location, strcspn(location, ":"));
	const char *text;
	GString *plain;

	lines_index(s);
	if (builtin_text(file) != nullptr &&
	    g_hash_table_add(texts, (void *)g_intern_string(file)))
		add_texts(lines_split(builtin_text(file), file));
	text = g_hash_table_lookup(texts, location);
	if (text == nullptr || strlen(text) > MAX_TEXT ||
	    !g_str_is_ascii(text) || strchr(text, '$') != nullptr)
		return (nullptr);
	for (plain = g_string_new(nullptr); *text != '\0'; text++)
		if (g_ascii_isgraph(*text))
			g_string_append_c(plain, *text);
		else if (plain->len > 0 && g_ascii_isgraph(text[1]))
			g_string_append_c(plain, ' ');
	return (g_string_free(plain, plain->len <= 1));
}

const struct place *
lines_place(const struct subject *s, uint32_t return_pc)
{
	g_autofree char *location = nullptr, *text = nullptr;
	struct source_line line;
	struct place *p;
	const char *file;

	lines_index(s);
	p = g_hash_table_lookup(places, GUINT_TO_POINTER(return_pc));
	if (p != nullptr)
		return (p);
	line = line_at(subject_original_pc(s, return_pc - 1));
	file = subject_file_name(s, line.file != nullptr ? line.file : "");
	/* It is slow to find where a header's function was inlined. */
	location = g_str_has_suffix(file, ".h") || line.number == 0 ?
	    subject_locate(s, &(struct trail){ { return_pc } }) :
	    g_strdup_printf("%s:%u", file, line.number);
	text = lines_text(s, location);
	p = g_new(struct place, 1);
	*p = (struct place){ g_intern_string(location),
		g_intern_string(text != nullptr ? text : location) };
	g_hash_table_insert(places, GUINT_TO_POINTER(return_pc), p);
	return (p);
}
