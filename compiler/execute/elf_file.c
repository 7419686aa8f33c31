#include "execute/elf_file.h"

#include <string.h>

void elf_read(const Source *file, uint64_t offset, void *record, size_t size)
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

bool elf_is_wide(const Source *file)
{
    return file->bytes[EI_CLASS] == ELFCLASS64;
}

Elf64_Shdr elf_section(const Source *file, uint64_t index)
{
    Elf64_Shdr wide = {0};
    if (!is_elf(file))
        return wide;
    if (elf_is_wide(file)) {
        Elf64_Ehdr header;
        elf_read(file, 0, &header, sizeof header);
        if (index < header.e_shnum)
            elf_read(file, header.e_shoff + index * sizeof wide, &wide, sizeof wide);
        return wide;
    }
    Elf32_Ehdr header;
    Elf32_Shdr narrow = {0};
    elf_read(file, 0, &header, sizeof header);
    if (index < header.e_shnum)
        elf_read(file, header.e_shoff + index * sizeof narrow, &narrow, sizeof narrow);
    return (Elf64_Shdr){.sh_name = narrow.sh_name,
                        .sh_type = narrow.sh_type,
                        .sh_flags = narrow.sh_flags,
                        .sh_offset = narrow.sh_offset,
                        .sh_size = narrow.sh_size,
                        .sh_link = narrow.sh_link,
                        .sh_info = narrow.sh_info};
}

static Elf64_Sym symbol_at(const Source *file, uint64_t offset)
{
    Elf64_Sym wide;
    Elf32_Sym narrow;
    elf_read(file, offset, &wide, sizeof wide);
    elf_read(file, offset, &narrow, sizeof narrow);
    return elf_is_wide(file) ? wide
                             : (Elf64_Sym){.st_name = narrow.st_name,
                                           .st_info = narrow.st_info,
                                           .st_value = narrow.st_value,
                                           .st_size = narrow.st_size};
}

static const char *name_at(const Source *file, uint64_t table, uint64_t offset)
{
    const uint64_t at = elf_section(file, table).sh_offset + offset;
    return at < file->length ? file->bytes + at : "";
}

Elf64_Shdr elf_section_named(const Source *file, const char *name)
{
    Elf64_Ehdr wide;
    Elf32_Ehdr narrow;
    elf_read(file, 0, &wide, sizeof wide);
    elf_read(file, 0, &narrow, sizeof narrow);
    const uint64_t names = is_elf(file) && elf_is_wide(file) ? wide.e_shstrndx : narrow.e_shstrndx;
    Elf64_Shdr section;
    for (uint64_t i = 1; (section = elf_section(file, i)).sh_type != SHT_NULL; i++)
        if (strcmp(name_at(file, names, section.sh_name), name) == 0)
            break;
    return section;
}

int elf_machine(const Source *file)
{
    Elf32_Ehdr header; /* both classes start alike */
    elf_read(file, 0, &header, sizeof header);
    return header.e_machine;
}

ElfSymbols elf_symbols(Context *ctx, const Source *file)
{
    const Elf64_Shdr table = elf_section_named(file, ".symtab");
    ElfSymbols symbols = {0};
    for (uint64_t at = 0; at < table.sh_size && at < file->length;
         at += elf_is_wide(file) ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym)) {
        const Elf64_Sym entry = symbol_at(file, table.sh_offset + at);
        VEC_PUSH(ctx, &symbols, (ElfSymbol){name_at(file, table.sh_link, entry.st_name), entry});
    }
    return symbols;
}

bool elf_relocation(const Source *file, const Elf64_Shdr *section, uint64_t index,
                    Elf64_Rela *relocation)
{
    const uint64_t word = elf_is_wide(file) ? sizeof(Elf64_Addr) : sizeof(Elf32_Addr);
    const uint64_t size = word * (section->sh_type == SHT_RELA ? 3 : 2);
    if ((index + 1) * size > section->sh_size || index * size > file->length)
        return false;
    Elf32_Rela narrow = {0};
    *relocation = (Elf64_Rela){0};
    elf_read(file, section->sh_offset + index * size,
             elf_is_wide(file) ? (void *)relocation : (void *)&narrow, size);
    if (!elf_is_wide(file))
        *relocation = (Elf64_Rela){
            narrow.r_offset, ELF64_R_INFO(ELF32_R_SYM(narrow.r_info), ELF32_R_TYPE(narrow.r_info)),
            narrow.r_addend};
    return true;
}
