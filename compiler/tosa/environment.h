/* The target environment: the profiles, extensions and level that an implementation offers. */
#ifndef TOSA2C_TOSA_ENVIRONMENT_H
#define TOSA2C_TOSA_ENVIRONMENT_H

#include "ir/op.h"

/* Bit i of a set is the i-th of its names below. */
enum { PRO_INT = 1 << 0, PRO_FP = 1 << 1, ALL_PROFILES = PRO_INT | PRO_FP };

enum {
    EXT_INT16 = 1 << 0,
    EXT_INT4 = 1 << 1,
    EXT_BF16 = 1 << 2,
    EXT_FP8E4M3 = 1 << 3,
    EXT_FP8E5M2 = 1 << 4,
    EXT_FFT = 1 << 5,
    EXT_VARIABLE = 1 << 6,
    EXT_CONTROLFLOW = 1 << 7,
    EXT_DOUBLEROUND = 1 << 8,
    EXT_INEXACTROUND = 1 << 9,
    EXT_DYNAMIC = 1 << 10,
    ALL_EXTENSIONS = (1 << 11) - 1
};

/* From the tighter limits to the looser. */
typedef enum { LEVEL_8K, LEVEL_NONE } Level;

typedef struct {
    unsigned profiles, extensions;
    Level level;
} TargetEnv;

#define FULL_TARGET_ENV ((TargetEnv){ALL_PROFILES, ALL_EXTENSIONS, LEVEL_NONE})

/* As MLIR spells them. Each list ends in NULL; "none" follows the last profile and extension. */
extern const char *const profile_names[], *const extension_names[], *const level_names[];

/* Sets each part of `env` whose text is not NULL; profiles and extensions are names with commas
 * between them. Returns NULL, or a message that gives the wrong name and lists the right ones. */
const char *target_env_parse(Context *ctx, TargetEnv *env, const char *profiles,
                             const char *extensions, const char *level);

/* Sets `env` from the tosa.target_env of the module that is or holds `op`; false if there is none.
 * One that cannot be understood is a fatal error. */
bool target_env_attached(Context *ctx, const Op *op, TargetEnv *env);
void target_env_attach(Context *ctx, Op *module, const TargetEnv *env);

/* The members of a set, as "int16, bf16" with that separator, or "none". */
const char *name_set_string(Context *ctx, const char *const *names, unsigned set,
                            const char *separator);

#endif
