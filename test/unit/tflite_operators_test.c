/* docs/tflite.md lists the operators and types that tfl-to-tosa takes. */
#include <stdio.h>
#include <string.h>

#include "passes/tflite/operators.h"
#include "support/file.h"
#include "support/text.h"
#include "test/unit/suite.h"

static Context *ctx;

static void set_up(void)
{
    ctx = context_create(NULL, NULL);
}

static void tear_down(void)
{
    context_destroy(ctx);
}

/* These rows stand for no operator of the schema. */
static bool is_documented(const Operator *row)
{
    return strcmp(row->name, "CUSTOM") != 0 && strcmp(row->name, "VARIABLE") != 0;
}

static void put_types(Text *line, unsigned types)
{
    const size_t start = line->length;
    for (int bit = 0; type_set_names[bit]; bit++)
        if (types >> bit & 1)
            text_printf(line, "%s%s", line->length > start ? ", " : "", type_set_names[bit]);
    text_puts(line, line->length > start ? "" : "any");
}

/* Operators of the same types share the line of the first. */
static void put_line(Text *table, const Operator *first)
{
    for (const Operator *row = tfl_operators; row < first; row++)
        if (is_documented(row) && row->types == first->types)
            return;
    for (const Operator *row = first; row->name; row++)
        if (is_documented(row) && row->types == first->types)
            text_printf(table, "%s`%s`", row == first ? "| " : ", ", row->name);
    text_puts(table, " | ");
    put_types(table, first->types);
    text_puts(table, " |\n");
}

START_TEST(the_manual_has_the_table)
{
    Text table = {.ctx = ctx};
    text_puts(&table, "| Operators | Types |\n|---|---|\n");
    for (const Operator *row = tfl_operators; row->name; row++)
        if (is_documented(row))
            put_line(&table, row);
    text_putc(&table, '\n');
    const char *manual = source_read(ctx, TOSA2C_TEST_DIR "/../docs/tflite.md")->bytes;
    if (!strstr(manual, text_string(&table)))
        fputs(text_string(&table), stderr);
    ck_assert_msg(strstr(manual, text_string(&table)), "docs/tflite.md lacks the table above");
}
END_TEST

START_TEST(each_builtin_row_names_an_op)
{
    Map names = {0};
    for (int code = 0; code < TFL_COUNT; code++) {
        const Op op = {.def = &tfl_ops[code].def};
        map_put(ctx, &names, intern(ctx, tfl_operator_name(ctx, &op)), op.def);
    }
    for (const Operator *row = tfl_operators; row->name; row++)
        ck_assert_msg(row->is_custom || map_get(&names, intern(ctx, row->name)), "%s", row->name);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("tflite_operators");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_manual_has_the_table);
    tcase_add_test(tests, each_builtin_row_names_an_op);
    return run_suite("tflite_operators", tests);
}
