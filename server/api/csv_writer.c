#include "server/api/csv_writer.h"

#include "server/base/decimal.h"
#include "server/media/delimited.h"

static struct buffer *begin_cell(struct fields *fields)
{
    struct csv_writer *writer = (struct csv_writer *)fields;
    buffer_append(&writer->text, ",", writer->needs_comma);
    writer->needs_comma = true;
    return &writer->text;
}

static void put_rounded(struct fields *fields, const char *name, double real)
{
    (void)name;
    char digits[DECIMAL_BYTES];
    char *end = isfinite(real) ? decimal_real(digits, real, false) : digits;
    buffer_append(begin_cell(fields), digits, (size_t)(end - digits));
}

static void append_text(struct buffer *csv, const char *text)
{
    char first = text[strspn(text, " ")];
    buffer_printf(csv, "\"%s", first && strchr(CSV_FORMULA_STARTS "\t\r", first) ? "'" : "");
    for (; *text; text++) {
        buffer_append(csv, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    }
    buffer_append(csv, "\"", 1);
}

static void put(struct fields *fields, const char *name, struct value value)
{
    if (value.type == VALUE_TEXT) {
        append_text(begin_cell(fields), value.text);
    } else if (value.type == VALUE_INTEGER) {
        buffer_printf(begin_cell(fields), "%lld", (long long)value.integer);
    } else {
        put_rounded(fields, name, value.type == VALUE_REAL ? value.real : NAN);
    }
}

static void open_row(struct fields *fields, const char *name, bool is_list)
{
    (void)name, (void)is_list;
    ((struct csv_writer *)fields)->needs_comma = false;
}

static void close_row(struct fields *fields)
{
    buffer_append(&((struct csv_writer *)fields)->text, "\r\n", 2);
}

struct csv_writer csv_writer_start(void)
{
    return (struct csv_writer){.fields = {put, put_rounded, open_row, close_row, false}};
}
