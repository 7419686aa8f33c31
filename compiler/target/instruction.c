#include "target/target.h"

#include <string.h>

const Instruction plain_mac = {"mac", 1, 0, 1, .pairs_lanes = true, .issues = 1};

const Instruction *instruction_named(const Target *target, const char *name)
{
    for (const Instruction *const *instruction = target->instructions; *instruction; instruction++)
        if (strcmp((*instruction)->name, name) == 0)
            return *instruction;
    return strcmp(plain_mac.name, name) == 0 ? &plain_mac : NULL;
}
