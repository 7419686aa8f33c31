#include "execute/code_size.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "emit/kernel_set.h"
#include "support/file.h"
#include "support/text.h"

/* What lies past the end of the file reads as zeros. */
static void read_at(const Source *file, uint64_t offset, void *record, size_t size)
{
    if (offset <= file->length && size <= file->length - offset)
        memcpy(record, file->bytes + offset, size);
    else
        memset(record, 0, size);
}

static bool is_elf(const Source *file)
{
    return file->length > EI_NIDENT && memcmp(file->bytes, ELFMAG, SELFMAG) == 0;
}

static bool is_wide(const Source *file)
{
    return file->bytes[EI_CLASS] == ELFCLASS64;
}

/* Of type SHT_NULL past the last, and in a file of another format. */
static Elf64_Shdr section_at(const Source *file, uint64_t index)
{
    Elf64_Shdr wide = {0};
    if (!is_elf(file))
        return wide;
    if (is_wide(file)) {
        Elf64_Ehdr header;
        read_at(file, 0, &header, sizeof header);
        if (index < header.e_shnum)
            read_at(file, header.e_shoff + index * sizeof wide, &wide, sizeof wide);
        return wide;
    }
    Elf32_Ehdr header;
    Elf32_Shdr narrow = {0};
    read_at(file, 0, &header, sizeof header);
    if (index < header.e_shnum)
        read_at(file, header.e_shoff + index * sizeof narrow, &narrow, sizeof narrow);
    return (Elf64_Shdr){.sh_type = narrow.sh_type,
                        .sh_flags = narrow.sh_flags,
                        .sh_offset = narrow.sh_offset,
                        .sh_size = narrow.sh_size,
                        .sh_link = narrow.sh_link};
}

static Elf64_Sym symbol_at(const Source *file, uint64_t offset)
{
    Elf64_Sym wide;
    Elf32_Sym narrow;
    read_at(file, offset, &wide, sizeof wide);
    read_at(file, offset, &narrow, sizeof narrow);
    return is_wide(file) ? wide
                         : (Elf64_Sym){.st_name = narrow.st_name,
                                       .st_info = narrow.st_info,
                                       .st_size = narrow.st_size};
}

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

/* Of the entry point that is called; 0 for any other function. */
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
    Elf64_Shdr table = {0};
    for (uint64_t i = 1; (table = section_at(file, i)).sh_type != SHT_NULL; i++)
        if (table.sh_type == SHT_SYMTAB)
            break;

    /* A file's own symbols follow its name. */
    const char *source = format_string(ctx, "%s.c", prefix);
    const char *own = format_string(ctx, "%s_", prefix);
    const char *custom = format_string(ctx, "%s_custom_", prefix);
    const uint64_t names = section_at(file, table.sh_link).sh_offset;
    bool in_model = false;
    for (uint64_t at = 0; at < table.sh_size && at < file->length;
         at += is_wide(file) ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym)) {
        const Elf64_Sym symbol = symbol_at(file, table.sh_offset + at);
        const char *name =
            names + symbol.st_name < file->length ? file->bytes + names + symbol.st_name : "";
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
    for (uint64_t i = 1; (section = section_at(file, i)).sh_type != SHT_NULL; i++) {
        const int64_t bytes = section.sh_flags & SHF_ALLOC ? (uint32_t)section.sh_size : 0;
        footprint.flash_bytes += section.sh_type == SHT_NOBITS ? 0 : bytes;
        footprint.ram_bytes += section.sh_flags & SHF_WRITE ? bytes : 0;
    }
    heap_free(ctx, file->storage);
    return footprint;
}
