/* The names of cores and chips that a target serves. */
#ifndef TOSA2C_TARGET_CHIPS_H
#define TOSA2C_TARGET_CHIPS_H

#include "target/target.h"

typedef struct {
    const char *names; /* with spaces between them */
    const char *target;
    const char *cflags;
    const Toolchain *toolchain; /* NULL for the target's own */
} Chip;

/* Ends with a row of zeros. */
extern const Chip all_chips[];

/* NULL if unknown. Case, hyphens and underscores do not count, and "cortex-" may be left out. */
const Chip *chip_named(const char *name);

/* The target of a known name; for a chip, with that chip's flags and compiler. If the code
 * `must_run` here and nothing emulates the chip, the target as it is. */
const Target *target_to_build(Context *ctx, const char *name, bool must_run);

#endif
