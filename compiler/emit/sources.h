/* The C files that hold a model's code: its entry points, and perhaps its kernels apart. */
#ifndef TOSA2C_EMIT_SOURCES_H
#define TOSA2C_EMIT_SOURCES_H

#include "emit/entry.h"

typedef struct {
    const Interface *interface;
    KernelSet sets[MAX_TIERS];
    KernelNeeds needs; /* of them all */
    Text entry_points;
    Words runtime;      /* the headers that the files printed so far include */
    int progress_words; /* that a run keeps between slices */
} Sources;

Sources sources_of(const Interface *interface, Weights *weights);

/* Tells this compile's code from another's. */
uint32_t sources_hash(const Sources *sources);

static inline bool has_kernel_files(const Sources *sources)
{
    return sources->sets[0].file_count > 0;
}

/* With a weight file, finish_weight_file() comes first. */
void print_main_source(Text *out, Sources *sources, const Weights *weights);

void print_kernel_header(Text *out, Sources *sources);
void print_kernel_source(Text *out, Sources *sources, int tier, int file);

#endif
