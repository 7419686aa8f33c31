/* Finds a target by its name, and its tiers. */
#include "target/target.h"

#include <string.h>
#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

#include "support/host.h"
#include "target/chips.h"

#if defined(__x86_64__)
/* Not every supported compiler's __builtin_cpu_supports() knows it. */
static bool has_avx_vnni(void)
{
    unsigned eax = 0;
    unsigned ignored[3];
    return __get_cpuid_count(7, 1, &eax, &ignored[0], &ignored[1], &ignored[2]) &&
           (eax & bit_AVXVNNI);
}
#endif

static const Target *native_target(void)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return target_named(host_offers_amx() ? "x86-64-amx" : "x86-64-avx512-vnni");
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return target_named(has_avx_vnni() ? "x86-64-avx-vnni" : "x86-64-avx2");
    return target_named("x86-64-sse2");
#elif defined(HWCAP2_I8MM)
    return target_named(getauxval(AT_HWCAP2) & HWCAP2_I8MM ? "aarch64-i8mm" : "aarch64");
#elif defined(__aarch64__)
    return target_named("aarch64");
#else
    return target_named("generic");
#endif
}

/* A target that needs no flag runs on its whole architecture. AVX-VNNI and AMX are tested apart,
 * since AVX-512 implies neither. */
bool runs_here(const Target *target)
{
#if defined(__x86_64__)
    if ((target == target_named("x86-64-avx-vnni") && !has_avx_vnni()) ||
        (target->matrix_dot && !host_offers_amx()))
        return false;
#endif
    return !*target->cflags || target->lanes <= native_target()->lanes;
}

const Target *portable_native_target(void)
{
#if defined(__x86_64__)
    return target_named("x86-64");
#elif defined(__aarch64__)
    return target_named("aarch64");
#else
    return target_named("generic");
#endif
}

const Target *target_named(const char *name)
{
    if (strcmp(name, "native") == 0)
        return native_target();
    const Chip *chip = chip_named(name);
    for (const Target *const *target = all_targets; *target; target++)
        if (strcmp((*target)->name, chip ? chip->target : name) == 0)
            return *target;
    return NULL;
}

bool target_follows(const Target *target, const char *name)
{
    return strcmp(target->name, name) == 0 || (target->base && target_follows(target->base, name));
}

int tier_count(const Target *target)
{
    int count = 1;
    while (count < MAX_TIERS && target->tiers[count].target)
        count++;
    return count;
}

Tier target_tier(const Target *target, int index)
{
    return target->tiers[0].target ? target->tiers[index] : (Tier){.target = target};
}

int running_tier(const Target *target)
{
    int index = 0;
    while (index + 1 < tier_count(target) && !runs_here(target->tiers[index].target))
        index++;
    return index;
}
