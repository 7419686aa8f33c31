/* docs/onnx.md lists the operators and types that onnx-to-tosa takes. */
#include <stdio.h>
#include <string.h>

#include "passes/onnx/operators.h"
#include "support/file.h"
#include "support/text.h"
#include "test/unit/suite.h"

static Context *ctx;
static VEC(const OnnxOperator *) rows;

static void set_up(void)
{
    ctx = context_create(NULL, NULL);
    memset(&rows, 0, sizeof rows);
    for (const OnnxOperator *const *list = onnx_operator_lists; *list; list++)
        for (const OnnxOperator *row = *list; row->name; row++)
            VEC_PUSH(ctx, &rows, row);
}

static void tear_down(void)
{
    context_destroy(ctx);
}

static void put_types(Text *line, unsigned types)
{
    static const struct {
        unsigned types;
        const char *name;
    } groups[] = {{DATA, "any"}, {FLOATS, "floats"}, {INTEGERS, "integers"}};
    const size_t start = line->length;
    for (int i = 0; i < COUNT_OF(groups); i++)
        if ((types & groups[i].types) == groups[i].types) {
            text_printf(line, "%s%s", line->length > start ? ", " : "", groups[i].name);
            types &= ~groups[i].types;
        }
    for (DataType type = 0; type < ONNX_DATA_TYPE_COUNT; type++)
        if (types & TYPE_BIT(type))
            text_printf(line, "%s%s", line->length > start ? ", " : "", data_types[type].name);
}

/* Operators of the same types share the line of the first. One without types is always refused. */
static void put_line(Text *table, int first)
{
    const unsigned types = rows.items[first]->types;
    for (int i = 0; i < first; i++)
        if (rows.items[i]->types == types)
            return;
    for (int i = first; i < rows.count; i++)
        if (rows.items[i]->types == types)
            text_printf(table, "%s`%s`", i == first ? "| " : ", ", rows.items[i]->name);
    text_puts(table, " | ");
    put_types(table, types);
    text_puts(table, " |\n");
}

START_TEST(the_manual_has_the_table)
{
    Text table = {.ctx = ctx};
    text_puts(&table, "| Operators | Types |\n|---|---|\n");
    for (int i = 0; i < rows.count; i++)
        if (rows.items[i]->types)
            put_line(&table, i);
    text_putc(&table, '\n');
    const char *manual = source_read(ctx, TOSA2C_TEST_DIR "/../docs/onnx.md")->bytes;
    if (!strstr(manual, text_string(&table)))
        fputs(text_string(&table), stderr);
    ck_assert_msg(strstr(manual, text_string(&table)), "docs/onnx.md lacks the table above");
}
END_TEST

START_TEST(each_operator_has_one_row)
{
    Map names = {0};
    for (int i = 0; i < rows.count; i++) {
        const char *name = intern(ctx, rows.items[i]->name);
        ck_assert_msg(!map_get(&names, name), "%s", name);
        ck_assert_msg(strchr(rows.items[i]->signature, '>'), "%s", name);
        map_put(ctx, &names, name, name);
    }
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("onnx_operators");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_manual_has_the_table);
    tcase_add_test(tests, each_operator_has_one_row);
    return run_suite("onnx_operators", tests);
}
