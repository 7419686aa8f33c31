/* From version 5 on, an op's own attributes are stored without names. They are indices, in the
 * alphabetical order of the names that the op had in the writer's release. The op's name, its
 * number of operands and the number of indices tell which layout that was. */
#include <string.h>

#include "import/bytecode/bytecode.h"
#include "tosa/ops.h"

enum { ANY = -1 };

/* "?" marks an optional attribute, which is stored as 0 or as index << 1 | 1. The layout of
 * today's TOSA ops follows from the op table. */
// clang-format off
static const struct {
    const char *ops;
    int operand_count;
    const char *layout;
} layouts[] = {
    {"builtin.module", ANY, "sym_name? sym_visibility?"},
    {"func.func", ANY, "arg_attrs? function_type res_attrs? sym_name sym_visibility?"},
    {"func.func", ANY, "arg_attrs? function_type no_inline? res_attrs? sym_name sym_visibility?"},
    {"func.call", ANY, "callee"},
    {"func.call", ANY, "callee no_inline?"},
    {"func.call", ANY, "arg_attrs? callee no_inline? res_attrs?"},
    {"arith.constant", ANY, "value"},
#define CONVOLUTIONS "tosa.conv2d tosa.conv3d tosa.depthwise_conv2d"
    {CONVOLUTIONS, 3, "dilation pad quantization_info? stride"},
    {CONVOLUTIONS, 3, "dilation local_bound? pad quantization_info? stride"},
    {CONVOLUTIONS, 3, "acc_type dilation local_bound? pad quantization_info? stride"},
    {"tosa.transpose_conv2d", 3, "out_pad out_shape quantization_info? stride"},
    {"tosa.transpose_conv2d", 3, "local_bound? out_pad out_shape quantization_info? stride"},
    {"tosa.transpose_conv2d", 3, "acc_type local_bound? out_pad out_shape quantization_info? stride"},
    {"tosa.avg_pool2d", 1, "acc_type kernel pad quantization_info? stride"},
    {"tosa.max_pool2d", 1, "kernel pad stride"},
    {"tosa.clamp", 1, "max_fp max_int min_fp min_int"},
    {"tosa.clamp", 1, "max_fp max_int min_fp min_int nan_mode?"},
    {"tosa.rescale", 1, "double_round input_zp multiplier output_zp per_channel scale32 shift"},
    {"tosa.rescale", 1, "double_round input_unsigned? input_zp multiplier output_unsigned? "
                        "output_zp per_channel scale32 shift"},
    {"tosa.argmax tosa.reduce_max tosa.reduce_min tosa.reduce_prod", 1, "axis"},
    {"tosa.matmul tosa.negate tosa.pad tosa.fully_connected", ANY, "quantization_info?"},
    {"tosa.resize", 1, "border mode offset scale"},
    {"tosa.mul", 2, "shift"},
    {"tosa.tile", 1, "multiples"},
    {"tosa.reshape", 1, "new_shape"},
    {"tosa.slice", 1, "size start"},
    {"tosa.fft2d", 2, "inverse"},
    {"tosa.variable", 0, "initial_value? name type"},
    {"tosa.variable", 0, "initial_value? sym_name sym_visibility? type var_shape"},
    {"ml_program.global", 0, "is_mutable? sym_name sym_visibility? type value?"},
    {"ml_program.global_load ml_program.global_load_const ml_program.global_store", ANY, "global"},
};
// clang-format on

static int count_words(const char *words)
{
    int count = *words != '\0';
    for (; *words; words++)
        count += *words == ' ';
    return count;
}

/* The layout of an op as the op table has it today. */
static const char *table_layout(Context *ctx, const TosaOp *entry)
{
    Text layout = {.ctx = ctx};
    for (const char *previous = "";;) {
        const AttrSpec *next = NULL;
        for (const AttrSpec *const *spec = entry->attrs; *spec; spec++)
            if (strcmp((*spec)->name, previous) > 0 &&
                (!next || strcmp((*spec)->name, next->name) < 0))
                next = *spec;
        if (!next)
            return text_finish(&layout);
        text_printf(&layout, "%s%s%s", *previous ? " " : "", next->name, next->optional ? "?" : "");
        previous = next->name;
    }
}

/* NULL if no layout of the op has `count` attributes. */
static const char *find_layout(const Bytecode *file, const Op *op, int count)
{
    /* tosa.custom has three strings in every release, so only the producer tells which they are. */
    if (tosa_code(op) == TOSA_CUSTOM && count == 3 && has_prefix(file->producer, "MLIR17"))
        return "config identifier implementation_attrs";
    for (int i = 0; i < COUNT_OF(layouts); i++)
        if ((layouts[i].operand_count == ANY || layouts[i].operand_count == op->operand_count) &&
            has_word(layouts[i].ops, op->def->name) && count_words(layouts[i].layout) == count)
            return layouts[i].layout;
    if (op->def->family != FAMILY_TOSA && op->def->family != FAMILY_FOREIGN)
        return NULL;
    const char *layout = table_layout(file->ctx, &tosa_ops[op->def->code]);
    return count_words(layout) == count ? layout : NULL;
}

static void read_layout(Bytecode *file, Op *op, const char *layout, Cursor *c)
{
    for (; *layout; layout += strspn(layout, "? ")) {
        const size_t length = strcspn(layout, "? ");
        const char *name = intern_bytes(file->ctx, layout, length);
        layout += length;
        bool is_present = true;
        const uint64_t index =
            *layout == '?' ? read_flagged_varint(c, &is_present) : read_varint(c);
        if (is_present)
            op_set_attr(file->ctx, op, name, attr_at(file, c, index));
    }
}

void add_attr_dict(Bytecode *file, Op *op, Cursor *c)
{
    const Attr *dict = read_attr(file, c);
    if (dict->kind != ATTR_DICT)
        cursor_fail(c, "expected a dictionary of attributes");
    for (int i = 0; i < dict->count; i++)
        op_set_attr(file->ctx, op, dict->entries[i].name, dict->entries[i].value);
}

void add_properties(Bytecode *file, Op *op, OpName name, Cursor properties)
{
    if (!name.is_registered) {
        add_attr_dict(file, op, &properties);
        return;
    }
    int count = 0;
    uint64_t last = 1;
    for (Cursor rest = properties; rest.at < rest.end; count++)
        last = read_varint(&rest);
    const char *layout = find_layout(file, op, count);
    /* After LLVM 22, modules and functions have one more property at the end, which exporters
     * leave unset. */
    if (!layout && last == 0 && op->def->family == FAMILY_BUILTIN)
        layout = find_layout(file, op, count - 1);
    if (!layout)
        op_fatal(file->ctx, op,
                 "has %d unnamed properties, in a layout of %s that tosa2c does not know; export "
                 "the model as text, or with --emit-bytecode-version=4",
                 count, quoted_name(file->ctx, file->producer));
    read_layout(file, op, layout, &properties);
    /* apply_scale's one attribute was a flag up to LLVM 20. */
    const Attr *rounding = op_attr(op, "rounding_mode");
    if (tosa_code(op) == TOSA_APPLY_SCALE && rounding && rounding->kind == ATTR_SCALAR) {
        op_remove_attr(op, "rounding_mode");
        op_set_attr(file->ctx, op, "double_round", rounding);
    }
}
