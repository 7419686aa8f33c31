/* The op table is whole, and docs/operators.md says what it says. */
#include <stdio.h>
#include <string.h>

#include "support/file.h"
#include "support/text.h"
#include "test/unit/suite.h"
#include "tosa/environment.h"
#include "tosa/ops.h"

static Context *ctx;

static void set_up(void)
{
    ctx = context_create(NULL, NULL);
}

static void tear_down(void)
{
    context_destroy(ctx);
}

static const char *row_needs(const TypeRow *row)
{
    if (row->extensions == EXT_VARIABLE)
        return format_string(ctx, "%s + variable",
                             name_set_string(ctx, profile_names, row->profiles, ""));
    if (row->extensions)
        return name_set_string(ctx, extension_names, row->extensions, " + ");
    return row->profiles == ALL_PROFILES ? "either profile"
                                         : name_set_string(ctx, profile_names, row->profiles, "");
}

static void put_types(Text *line, const TypeRow *row)
{
    const Elem *elems = row->elems;
    text_puts(line, elems[SLOT_IN] ? elem_name(elems[SLOT_IN]) : "any");
    if (elems[SLOT_WEIGHT])
        text_printf(line, " x %s", elem_name(elems[SLOT_WEIGHT]));
    if (elems[SLOT_OUT])
        text_printf(line, " -> %s", elem_name(elems[SLOT_OUT]));
    if (elems[SLOT_ACC] && elems[SLOT_ACC] != (elems[SLOT_OUT] ? elems[SLOT_OUT] : elems[SLOT_IN]))
        text_printf(line, " (acc %s)", elem_name(elems[SLOT_ACC]));
}

static bool same_needs(const TypeRow *a, const TypeRow *b)
{
    return a->profiles == b->profiles && a->extensions == b->extensions;
}

/* Those of 1.0, which come first. */
static void put_rows(Text *line, const TypeRow *rows)
{
    for (const TypeRow *row = rows; row->profiles && !row->is_draft; row++) {
        const TypeRow *first = rows;
        while (!same_needs(first, row))
            first++;
        if (first != row)
            continue;
        text_printf(line, "%s**%s**: ", row == rows ? "" : "<br>", row_needs(row));
        for (const TypeRow *other = row; other->profiles && !other->is_draft; other++) {
            if (same_needs(other, row)) {
                text_puts(line, other == row ? "" : ", ");
                put_types(line, other);
            }
        }
    }
}

static const char *manual_line(const TosaOp *entry)
{
    static const char *const forms[] = {[OPERAND_TENSOR] = "%s%s",
                                        [OPERAND_CONSTANT] = "%s*%s*",
                                        [OPERAND_SHAPE] = "%s[%s]",
                                        [OPERAND_LIST] = "%s%s...",
                                        [OPERAND_SHAPE_LIST] = "%s[%s]..."};
    Text line = {.ctx = ctx};
    text_printf(&line, "| `%s` | ", entry->def.name + strlen("tosa."));
    for (const OperandSpec *spec = entry->operands; spec->name; spec++)
        text_printf(&line, forms[spec->kind], spec == entry->operands ? "" : ", ", spec->name);
    text_puts(&line, " | ");
    for (const AttrSpec *const *spec = entry->attrs; *spec; spec++)
        text_printf(&line, "%s%s%s", spec == entry->attrs ? "" : ", ", (*spec)->name,
                    (*spec)->optional ? "?" : "");
    text_puts(&line, " | ");
    /* The draft's table goes on in words. */
    if (!tosa_is_draft((TosaCode)entry->def.code)) {
        put_rows(&line, entry->rows);
        text_puts(&line, " |\n");
    }
    return text_finish(&line);
}

START_TEST(the_manual_has_each_operator)
{
    const int folder_length = (int)(strlen(__FILE__) - strlen("test/unit/operators_test.c"));
    const char *manual =
        source_read(ctx, format_string(ctx, "%.*sdocs/operators.md", folder_length, __FILE__))
            ->bytes;
    int missing = 0;
    int listed = 0;
    for (TosaCode code = TOSA_NONE + 1; code < TOSA_APPLY_SCALE; code++) {
        if (!strstr(manual, manual_line(&tosa_ops[code]))) {
            fputs(manual_line(&tosa_ops[code]), stderr);
            missing++;
        }
    }
    for (const char *line = manual; (line = strstr(line, "\n| `")); line++)
        listed++;
    ck_assert_msg(!missing, "docs/operators.md lacks the %d lines above", missing);
    ck_assert_int_eq(listed, TOSA_APPLY_SCALE - 1);
}
END_TEST

static bool is_repeated(const TypeRow *rows, const TypeRow *row)
{
    for (const TypeRow *earlier = rows; earlier < row; earlier++)
        if (earlier->profiles == row->profiles &&
            memcmp(earlier->elems, row->elems, sizeof row->elems) == 0)
            return true;
    return false;
}

/* The count is that of the specification's tosa.xml. */
START_TEST(the_table_has_every_row_once)
{
    int count = 0;
    for (TosaCode code = TOSA_NONE + 1; code < TOSA_APPLY_SCALE; code++) {
        const TypeRow *rows = tosa_ops[code].rows;
        for (const TypeRow *row = rows; row->profiles; row++) {
            ck_assert(!is_repeated(rows, row));
            count += !row->is_draft && !tosa_is_draft(code);
        }
    }
    ck_assert_int_eq(TOSA_CONST_SHAPE, 75);
    ck_assert_int_eq(count, 389);
}
END_TEST

START_TEST(names_parse_into_an_environment)
{
    TargetEnv env = FULL_TARGET_ENV;
    ck_assert_ptr_null(target_env_parse(
        ctx, &env, (TargetEnvText){.extensions = "int16, variable", .level = "8k"}));
    ck_assert(env.profiles == ALL_PROFILES && env.extensions == (EXT_INT16 | EXT_VARIABLE));
    ck_assert_ptr_null(
        target_env_parse(ctx, &env, (TargetEnvText){.profiles = "pro_fp", .extensions = "none"}));
    ck_assert(env.profiles == PRO_FP && env.extensions == 0 && env.level == LEVEL_8K);
    ck_assert_str_eq(target_env_parse(ctx, &env, (TargetEnvText){.profiles = "pro_int,bi"}),
                     "unknown profile 'bi'; the profiles are pro_int, pro_fp, none");
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("operators");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_manual_has_each_operator);
    tcase_add_test(tests, the_table_has_every_row_once);
    tcase_add_test(tests, names_parse_into_an_environment);
    return run_suite("operators", tests);
}
