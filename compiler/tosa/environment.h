/* The target environment: the version, profiles, extensions and level that an implementation
 * offers. */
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
    EXT_INT64 = 1 << 11,
    EXT_SHAPE = 1 << 12,
    ALL_EXTENSIONS = (1 << 13) - 1,
    DRAFT_EXTENSIONS = EXT_INT64 | EXT_SHAPE
};

/* From the tighter limits to the looser. */
typedef enum { LEVEL_8K, LEVEL_NONE } Level;

/* A model that states no version is validated as 1.0, but may use the ops of 1.1 when it is
 * compiled. */
typedef enum { VERSION_UNSTATED, VERSION_1_0, VERSION_1_1 } Version;

typedef struct {
    unsigned profiles, extensions;
    Level level;
    Version version;
} TargetEnv;

#define FULL_TARGET_ENV ((TargetEnv){ALL_PROFILES, ALL_EXTENSIONS, LEVEL_NONE, VERSION_UNSTATED})

/* As MLIR spells them. Each list ends in NULL; "none" follows the last profile and extension. */
extern const char *const profile_names[], *const extension_names[], *const level_names[];
extern const char *const version_names[];

const char *version_name(Version version);

/* Profiles and extensions are names with commas between them. */
typedef struct {
    const char *profiles, *extensions, *level, *version;
} TargetEnvText;

/* Sets each part of `env` whose text is not NULL. An extension of 1.1 implies that version, where
 * no other is stated. Returns NULL, or a message that gives the wrong name and lists the right
 * ones. */
const char *target_env_parse(Context *ctx, TargetEnv *env, TargetEnvText text);

/* Arm's tools keep the version of the flatbuffer that a module came from in this attribute. */
#define FLATBUFFER_VERSION_ATTR "tosa.fbs_version"

/* Sets in `env` what the module that is or holds `op` states, in its tosa.target_env or in the
 * version of its flatbuffer. A tosa.target_env that cannot be understood is a fatal error. */
void target_env_attached(Context *ctx, const Op *op, TargetEnv *env);
void target_env_attach(Context *ctx, Op *module, const TargetEnv *env);

/* The members of a set, as "int16, bf16" with that separator, or "none". */
const char *name_set_string(Context *ctx, const char *const *names, unsigned set,
                            const char *separator);

#endif
