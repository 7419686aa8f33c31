/* Reads a linked ELF program of 32 or 64 bits. Records always come in their 64-bit form. */
#ifndef TOSA2C_EXECUTE_ELF_FILE_H
#define TOSA2C_EXECUTE_ELF_FILE_H

#include "execute/elf_format.h"
#include "support/containers.h"
#include "support/diagnostic.h"

/* What lies past the end of the file reads as zeros. */
void elf_read(const Source *file, uint64_t offset, void *record, size_t size);

bool elf_is_wide(const Source *file);
int elf_machine(const Source *file); /* such as EM_ARM */

/* If there is no such section, as in a file of another format, both give type SHT_NULL and size
 * 0. */
Elf64_Shdr elf_section(const Source *file, uint64_t index);
Elf64_Shdr elf_section_named(const Source *file, const char *name);

typedef struct {
    const char *name; /* in the file's bytes */
    Elf64_Sym entry;
} ElfSymbol;

typedef VEC(ElfSymbol) ElfSymbols;
ElfSymbols elf_symbols(Context *ctx, const Source *file);

/* Reads a relocation from a section of type SHT_REL or SHT_RELA. False past the last. */
bool elf_relocation(const Source *file, const Elf64_Shdr *section, uint64_t index,
                    Elf64_Rela *relocation);

#endif
