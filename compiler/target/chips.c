#include "target/chips.h"

#include <ctype.h>
#include <string.h>

#define CORTEX(core) "-mcpu=cortex-" core " -mthumb"

/* Each chip has a compiler of its own, and none has an emulator here. */
#define XTENSA(chip) (&(const Toolchain){{"xtensa-" chip "-elf-gcc", "ESP-IDF"}, .flags = ""})

const Chip all_chips[] = {
    {"cortex-m0 nrf51 stm32f0", "cortex-m0", CORTEX("m0"), NULL},
    {"cortex-m0plus cortex-m0+ rp2040 samd21 stm32c0 stm32g0 stm32l0", "cortex-m0",
     CORTEX("m0plus"), NULL},
    {"cortex-m1", "cortex-m0", CORTEX("m1"), NULL},
    {"cortex-m23", "cortex-m0", CORTEX("m23"), &cortex_m_toolchain},
    {"cortex-m3 stm32f1 stm32f2 stm32l1", "scalar", CORTEX("m3"), &cortex_m_toolchain},
    {"cortex-m4 cortex-m4f nrf52 nrf52832 nrf52840 samd51 stm32f3 stm32f4 stm32g4 stm32l4",
     "cortex-m4", CORTEX("m4"), NULL},
    {"cortex-m7 cortex-m7f stm32f7 stm32h7", "cortex-m4", CORTEX("m7"), NULL},
    {"cortex-m33 cortex-m33f nrf5340 nrf54l15 rp2350 stm32h5 stm32l5 stm32u5", "cortex-m4",
     CORTEX("m33"), NULL},
    {"cortex-m35p", "cortex-m4", CORTEX("m35p"), NULL},
    {"cortex-m55 stm32n6", "cortex-m55", CORTEX("m55") " -mfloat-abi=hard", NULL},
    /* GCC 12 knows neither by name. */
    {"cortex-m52 cortex-m85", "cortex-m55", "-march=armv8.1-m.main+mve.fp -mthumb -mfloat-abi=hard",
     NULL},

    {"esp32", "scalar", "-mlongcalls", XTENSA("esp32")},
    {"esp32-s2", "scalar", "-mlongcalls", XTENSA("esp32s2")},
    {"esp32-s3", "scalar", "-mlongcalls", XTENSA("esp32s3")},
    {"esp32-c2 esp32-c3 rv32imc", "rv32", "-march=rv32imc -mabi=ilp32", NULL},
    {"esp32-c5 esp32-c6 esp32-h2 rp2350-riscv rv32imac", "rv32", "-march=rv32imac -mabi=ilp32",
     NULL},
    {"esp32-p4 rv32imafc", "rv32", "-march=rv32imafc -mabi=ilp32f", NULL},
    {0},
};

static const char *past_separators(const char *text)
{
    return text + strspn(text, "-_");
}

/* `name` ends at a space. */
static bool spells(const char *typed, const char *name)
{
    for (;; typed++, name++) {
        typed = past_separators(typed);
        name = past_separators(name);
        if (!*name || *name == ' ')
            return !*typed;
        if (tolower((unsigned char)*typed) != *name)
            return false;
    }
}

const Chip *chip_named(const char *name)
{
    const size_t family = strlen("cortex");
    for (const Chip *chip = all_chips; chip->names; chip++) {
        for (const char *own = chip->names; *own; own += strspn(own, " ")) {
            if (spells(name, own) ||
                (strncmp(own, "cortex", family) == 0 && spells(name, own + family)))
                return chip;
            own += strcspn(own, " ");
        }
    }
    return NULL;
}

const Target *target_to_build(Context *ctx, const char *name, bool must_run)
{
    const Chip *chip = chip_named(name);
    if (!chip || (must_run && chip->toolchain && !chip->toolchain->emulator.command))
        return target_named(name);
    Target *target = COPY_ARRAY(ctx, Target, target_named(name), 1);
    target->cflags = chip->cflags;
    target->toolchain = chip->toolchain ? chip->toolchain : target->toolchain;
    return target;
}
