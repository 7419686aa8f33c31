/* The one step that turns every spelling of TOSA into that of the op table. */
#ifndef TOSA2C_IMPORT_UPGRADE_UPGRADE_H
#define TOSA2C_IMPORT_UPGRADE_UPGRADE_H

#include "ir/op.h"

/* Ops whose names are gone, ending with a NULL name. Their family is FAMILY_FOREIGN, and their code
 * is the TosaCode of the op that replaces them. */
extern const OpDef retired_ops[];

/* Stands for a cond_if in the custom form of LLVM 19 to 21, which has no operands to pass. */
extern const OpDef capturing_cond_if;

/* The ops of ml_program that become variables and constants. */
typedef enum { GLOBAL, GLOBAL_LOAD, GLOBAL_LOAD_CONST, GLOBAL_STORE, GLOBAL_OP_COUNT } GlobalOp;
extern const OpDef global_ops[GLOBAL_OP_COUNT];
bool is_global_op(const OpDef *def);

/* NULL unless the attribute is a list or an array of integers that fit in `elem`. */
const Attr *attr_as_ints(Context *ctx, const Attr *attr, Elem elem);

/* Works on unverified ops. An old form that is malformed is a fatal error; any other fault is left
 * to the verifier. */
void upgrade_module(Context *ctx, Op *module);

#endif
