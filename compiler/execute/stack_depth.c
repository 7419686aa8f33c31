/* The model's frames are those that -fstack-usage lists. The libraries were built without it, so
 * theirs come from their debugging information. Calls are the relocations that the linker kept.
 * A tail call counts as a call, so the sum may be a little high. */
#include "execute/stack_depth.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "execute/call_frames.h"
#include "support/file.h"
#include "support/integer.h"
#include "support/text.h"

typedef struct Routine {
    uint64_t start, end;
    int64_t frame;
    VEC(struct Routine *) callees;
    bool is_visited;
    int64_t depth;
} Routine;

typedef struct {
    Context *ctx;
    const Source *file;
    ElfSymbols symbols;
    VEC(Routine) routines; /* by address */
    Map listed_frames;     /* by the stem of a name */
} Image;

/* A compiler's clones of `f`, such as `f.part.0`, all take the largest frame among them. */
static const char *stem_of(Context *ctx, const char *name)
{
    return intern_bytes(ctx, name, strcspn(name, ".\t\n"));
}

/* A line is "file:line:column:name<tab>bytes<tab>static". */
static void read_listed_frames(Image *image, const char *path)
{
    Context *ctx = image->ctx;
    const Source *list = read_scratch_file(ctx, path);
    for (const char *line = list->bytes, *tab; (tab = strchr(line, '\t'));
         line = tab + strcspn(tab, "\n")) {
        const char *name = tab;
        while (name > line && name[-1] != ':')
            name--;
        int64_t *bytes = map_get(&image->listed_frames, stem_of(ctx, name));
        if (!bytes)
            map_put(ctx, &image->listed_frames, stem_of(ctx, name), bytes = NEW(ctx, int64_t));
        *bytes = max64(*bytes, strtoll(tab, NULL, 10));
    }
    heap_free(ctx, list->storage);
}

/* The lowest bit marks Thumb code. */
static uint64_t code_address(const Image *image, uint64_t address)
{
    return elf_machine(image->file) == EM_ARM ? address & ~UINT64_C(1) : address;
}

static int by_address(const void *a, const void *b)
{
    const Routine *x = a;
    const Routine *y = b;
    return x->start != y->start ? (x->start > y->start) - (x->start < y->start)
                                : (x->end > y->end) - (x->end < y->end);
}

static int64_t frame_of(const Image *image, const CallFrames *frames, const char *name,
                        uint64_t start)
{
    const int64_t *listed = map_get(&image->listed_frames, stem_of(image->ctx, name));
    int64_t bytes = 0;
    for (int i = 0; !listed && i < frames->count; i++)
        if (start - code_address(image, frames->items[i].start) < frames->items[i].length &&
            frames->items[i].start) /* what the linker dropped lies at 0 */
            bytes = max64(bytes, frames->items[i].bytes);
    return listed ? *listed : bytes;
}

static void find_routines(Image *image)
{
    const CallFrames frames = call_frames_of(image->ctx, image->file);
    for (int i = 0; i < image->symbols.count; i++) {
        const ElfSymbol *symbol = &image->symbols.items[i];
        const uint64_t start = code_address(image, symbol->entry.st_value);
        if (ELF64_ST_TYPE(symbol->entry.st_info) == STT_FUNC && symbol->entry.st_size)
            VEC_PUSH(image->ctx, &image->routines,
                     (Routine){start, start + symbol->entry.st_size,
                               .frame = frame_of(image, &frames, symbol->name, start)});
    }
    if (image->routines.count)
        qsort(image->routines.items, (size_t)image->routines.count, sizeof(Routine), by_address);
}

/* The routine that holds this address, or NULL. Where several names share their code, it is
 * always the same one. */
static Routine *routine_at(const Image *image, uint64_t address)
{
    int after = 0;
    for (int last = image->routines.count; after < last;) {
        const int middle = after + (last - after) / 2;
        if (image->routines.items[middle].start <= address)
            after = middle + 1;
        else
            last = middle;
    }
    return after && address < image->routines.items[after - 1].end
               ? &image->routines.items[after - 1]
               : NULL;
}

static void note_call(Image *image, const Elf64_Rela *relocation)
{
    /* A call on x86-64 counts from the end of its four bytes. */
    const int64_t lag = elf_machine(image->file) == EM_X86_64 ? 4 : 0;
    const uint64_t index = ELF64_R_SYM(relocation->r_info);
    if (index >= (uint64_t)image->symbols.count)
        return;
    const uint64_t target = code_address(image, image->symbols.items[index].entry.st_value) +
                            (uint64_t)(relocation->r_addend + lag);
    /* Arm keeps a relocation's addend in the code, so the target of one against a section is
     * unknown here. Those are for data, since a call names its function. */
    const bool is_placed_by_code =
        elf_machine(image->file) == EM_ARM &&
        ELF64_ST_TYPE(image->symbols.items[index].entry.st_info) == STT_SECTION;
    Routine *caller = routine_at(image, relocation->r_offset);
    Routine *callee = is_placed_by_code ? NULL : routine_at(image, target);
    if (caller && callee && caller != callee)
        VEC_PUSH(image->ctx, &caller->callees, callee);
}

static void find_calls(Image *image)
{
    Elf64_Shdr section;
    Elf64_Rela relocation;
    for (uint64_t i = 1; (section = elf_section(image->file, i)).sh_type != SHT_NULL; i++) {
        const bool relocates_code =
            (section.sh_type == SHT_REL || section.sh_type == SHT_RELA) &&
            elf_section(image->file, section.sh_info).sh_flags & SHF_EXECINSTR;
        for (uint64_t k = 0;
             relocates_code && elf_relocation(image->file, &section, k, &relocation); k++)
            note_call(image, &relocation);
    }
}

/* Nothing here recurses, but a library's assembly may jump back and forth. */
static int64_t depth_of(Routine *routine)
{
    if (routine->is_visited)
        return routine->depth;
    routine->is_visited = true;
    int64_t below = 0;
    for (int i = 0; i < routine->callees.count; i++)
        below = max64(below, depth_of(routine->callees.items[i]));
    routine->depth = routine->frame + below;
    return routine->depth;
}

static int64_t depth_of_entry(const Image *image, const char *name)
{
    for (int i = 0; i < image->symbols.count; i++) {
        const ElfSymbol *symbol = &image->symbols.items[i];
        Routine *routine = strcmp(symbol->name, name) == 0
                               ? routine_at(image, code_address(image, symbol->entry.st_value))
                               : NULL;
        if (routine)
            return depth_of(routine);
    }
    return -1;
}

bool stack_depth(const TempDir *dir, const Program *program, const char *path, int64_t *bytes)
{
    Context *ctx = dir->ctx;
    Image image = {ctx, .file = read_scratch_file(ctx, path)};
    image.symbols = elf_symbols(ctx, image.file);
    for (int i = 0; i < program->files.count; i++) {
        const char *list =
            temp_path(dir, format_string(ctx, "%s.su", program->files.items[i].name));
        if (access(list, R_OK) == 0)
            read_listed_frames(&image, list);
    }
    find_routines(&image);
    find_calls(&image);
    int64_t deepest = -1;
    for (int i = 0; image.listed_frames.entries && i < program->entries.count; i++)
        deepest = max64(deepest, depth_of_entry(&image, program->entries.items[i]));
    *bytes = max64(deepest, 0);
    map_clear(ctx, &image.listed_frames);
    heap_free(ctx, image.file->storage);
    return deepest >= 0;
}
