#include "emit/kernel_set.h"

#include "loops/buffer.h"
#include "support/integer.h"

/* GCC takes about 1.5 s for this much of a kernel's text, and 0.1 s more for each file. */
enum { FILE_BYTES = 200 << 10, MAX_FILES = 8 };

typedef struct {
    Context *ctx;
    KernelSet *set;
    const Op *func;
    const char *prefix;
} Sweep;

static bool share_bytes(const Op *func, const Value *a, const Value *b)
{
    int64_t at_a;
    int64_t at_b;
    return workspace_offset(func, a, &at_a) && workspace_offset(func, b, &at_b) &&
           at_a < at_b + type_bytes(b->type) && at_b < at_a + type_bytes(a->type);
}

static void add_kernel(Op *op, void *user)
{
    const Sweep *sweep = user;
    if (!kernel_properties(op))
        return;
    bool may_overlap = false;
    for (int i = 0; i < op->operand_count; i++)
        for (int k = 0; k < i; k++)
            may_overlap |= share_bytes(sweep->func, op_operand(op, i), op_operand(op, k));
    const Callee callee =
        c_kernel(&sweep->set->functions, kernel_properties(op), sweep->prefix, may_overlap);
    map_put(sweep->ctx, &sweep->set->callees, op, COPY_ARRAY(sweep->ctx, Callee, &callee, 1));
}

const char *kernel_prefix(const EntryPoint *entry, Tier tier, bool has_kernel_files)
{
    Context *ctx = entry->interface->ctx;
    if (tier.name)
        return format_string(ctx, "%s_%s_", entry->prefix, tier.name);
    const bool is_alone = entry->interface->entries.count == 1 && !has_kernel_files;
    return is_alone ? "" : format_string(ctx, "%s_", entry->prefix);
}

static void print_set(KernelSet *set, const Interface *interface, int tier)
{
    for (int i = 0; i < interface->entries.count; i++) {
        const EntryPoint *entry = &interface->entries.items[i];
        Sweep sweep = {interface->ctx, set, entry->funcs[tier],
                       kernel_prefix(entry, set->tier, set->file_count)};
        op_walk((Op *)sweep.func, add_kernel, &sweep);
    }
}

static int64_t text_bytes(const KernelSet *set)
{
    int64_t bytes = 0;
    for (int i = 0; i < set->functions.items.count; i++)
        bytes += (int64_t)set->functions.items.items[i].body_length;
    return bytes;
}

/* A microcontroller's kernels stay in one file, as firmware projects list their sources by name. */
static int files_for(const KernelSet *draft)
{
    const int files = (int)min64(text_bytes(draft) / FILE_BYTES, MAX_FILES);
    if (draft->tier.name)
        return (int)max64(files, 1);
    return files > 1 && target_has(draft->tier.target, HAS_AMPLE_MEMORY) ? files : 0;
}

KernelSet kernel_set_of(const Interface *interface, int tier)
{
    const Tier own = target_tier(interface->options->target, tier);
    const int64_t budget = interface->options->slice_budget;
    KernelSet draft = {own, .functions = {interface->ctx, own.target, .budget = budget}};
    print_set(&draft, interface, tier);
    KernelSet set = {own,
                     {interface->ctx, own.target, budget, .is_final = true,
                      .families = draft.functions.families},
                     .file_count = files_for(&draft)};
    print_set(&set, interface, tier);
    return set;
}

const Callee *kernel_callee(const KernelSet *set, const Op *op)
{
    return map_get(&set->callees, op);
}

static void print_kernel(Text *out, const KernelSet *set, const PrintedFunction *function)
{
    text_puts(out, function->comment);
    if (!function->body)
        return;
    text_printf(out, "%sTOSA_NOINLINE %s\n%s\n", set->file_count ? "" : "static ", function->result,
                function->declarator);
    text_append(out, function->body, function->body_length);
}

/* The text is cut into equal shares, and a function goes to the share that holds its middle. */
void print_kernels(Text *out, const KernelSet *set, int file)
{
    const int64_t share = text_bytes(set) / max64(set->file_count, 1) + 1;
    int64_t start = 0;
    for (int i = 0; i < set->functions.items.count; i++) {
        const PrintedFunction *function = &set->functions.items.items[i];
        if ((start + (int64_t)function->body_length / 2) / share == file)
            print_kernel(out, set, function);
        start += (int64_t)function->body_length;
    }
}

void print_kernel_prototypes(Text *out, const KernelSet *set)
{
    for (int i = 0; i < set->functions.items.count; i++) {
        const PrintedFunction *function = &set->functions.items.items[i];
        if (function->body)
            text_printf(out, "TOSA_INTERNAL %s\n%s;\n", function->result, function->declarator);
    }
}
