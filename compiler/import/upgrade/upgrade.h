/* The one step that turns every spelling of TOSA into that of the op table. */
#ifndef TOSA2C_IMPORT_UPGRADE_UPGRADE_H
#define TOSA2C_IMPORT_UPGRADE_UPGRADE_H

#include "ir/op.h"

/* Ops whose names are gone, ending with a NULL name. Their family is FAMILY_FOREIGN, and their code
 * is the TosaCode of the op that replaces them. */
extern const OpDef retired_ops[];

/* Works on unverified ops. An old form that is malformed is a fatal error; any other fault is left
 * to the verifier. */
void upgrade_module(Context *ctx, Op *module);

#endif
