#include "execute/code_size.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "emit/kernel_set.h"
#include "execute/elf_file.h"
#include "support/file.h"
#include "support/text.h"

/* A kernel's name ends in its layer's number, as in conv2d_3, and its parts add to that name. */
static long layer_of(const char *name)
{
    for (const char *at = name; (at = strchr(at, '_')); at++) {
        char *end = NULL;
        const long number = isdigit((unsigned char)at[1]) ? strtol(at + 1, &end, 10) : 0;
        if (number && !isalpha((unsigned char)*end))
            return number;
    }
    return 0;
}

/* The layer that a function belongs to, if it is a kernel of the entry point that is called;
 * else 0. */
static long layer_of_function(const CompiledModel *model, const char *name, bool is_in_main_file)
{
    const Target *target = model->options.target;
    const bool lie_apart = model->code.has_kernel_files;
    const char *start =
        kernel_prefix(model->entry, target_tier(target, running_tier(target)), lie_apart);
    const bool is_kernel = *start ? has_prefix(name, start) && is_in_main_file != lie_apart
                                  : !has_prefix(name, model->code.prefix);
    return is_kernel ? layer_of(name + strlen(start)) : 0;
}

const int64_t *code_sizes(Context *ctx, const char *program, const CompiledModel *model,
                          int layer_count)
{
    const char *prefix = model->code.prefix;
    int64_t *sizes = NEW_ARRAY(ctx, int64_t, 1 + layer_count);
    const Source *file = read_scratch_file(ctx, program);
    const ElfSymbols symbols = elf_symbols(ctx, file);

    /* In a symbol table, a source file's local symbols follow the symbol with its name. */
    const char *source = format_string(ctx, "%s.c", prefix);
    const char *own = format_string(ctx, "%s_", prefix);
    const char *custom = format_string(ctx, "%s_custom_", prefix);
    bool in_model = false;
    for (int i = 0; i < symbols.count; i++) {
        const Elf64_Sym symbol = symbols.items[i].entry;
        const char *name = symbols.items[i].name;
        const bool is_local = ELF64_ST_BIND(symbol.st_info) == STB_LOCAL;
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FILE)
            in_model = strcmp(name, source) == 0;
        const bool is_named = has_prefix(name, own) && !has_prefix(name, custom);
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !(is_named || (is_local && in_model)))
            continue;
        sizes[0] += (int64_t)symbol.st_size;
        const long layer = layer_of_function(model, name, is_local && in_model);
        if (layer && layer <= layer_count)
            sizes[layer] += (int64_t)symbol.st_size;
    }
    heap_free(ctx, file->storage);
    return sizes;
}

Footprint footprint_of(Context *ctx, const char *program)
{
    const Source *file = read_scratch_file(ctx, program);
    Footprint footprint = {0};
    Elf64_Shdr section;
    for (uint64_t i = 1; (section = elf_section(file, i)).sh_type != SHT_NULL; i++) {
        const int64_t bytes = section.sh_flags & SHF_ALLOC ? (uint32_t)section.sh_size : 0;
        footprint.flash_bytes += section.sh_type == SHT_NOBITS ? 0 : bytes;
        footprint.ram_bytes += section.sh_flags & SHF_WRITE ? bytes : 0;
    }
    heap_free(ctx, file->storage);
    return footprint;
}
