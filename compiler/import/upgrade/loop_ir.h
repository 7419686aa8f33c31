/* Upgrades loop IR of version 1. There a group was a run of generics whose last had the field
 * `last`, and a dot product had no plan to name its instruction. */
#ifndef TOSA2C_IMPORT_UPGRADE_LOOP_IR_H
#define TOSA2C_IMPORT_UPGRADE_LOOP_IR_H

#include "loops/syntax.h"

/* The properties of a generic that was read from text. */
typedef struct {
    Generic generic;
    bool ends_group;
} ReadGeneric;

extern const Field read_generic_fields[];

/* Leaves text of today's version as it is. */
void upgrade_loop_ir(Context *ctx, Op *module);

#endif
