/* The reference interpreter: the specification's pseudocode, op by op, without the loop IR.
 *
 * Tensors are dense attributes. Ops must be verified, with static types. Floats are computed in
 * f64 and rounded once for each op. */
#ifndef TOSA2C_TOSA_INTERPRET_H
#define TOSA2C_TOSA_INTERPRET_H

#include "tosa/ops.h"

/* Whether evaluate_op() takes this op: a TOSA op that computes tensors from its operands alone (no
 * constant, region, variable or custom op), all of whose types are static. */
bool can_evaluate(const Op *op);

typedef struct {
    int64_t work;  /* in scalar steps, roughly */
    int64_t bytes; /* of new constant data; a splat or a reshaped operand has next to none */
} EvaluationCost;

/* `operands` holds the elements of every operand. Both figures stop at INT64_MAX. */
EvaluationCost evaluation_cost(const Op *op, const Attr *const *operands);

/* Stores one attribute for each result, which lives as long as the context. If the data fails
 * one of the specification's REQUIREs, returns a message that says how, and the results hold
 * what compiled code would compute. Otherwise returns NULL. Sealed operands give sealed results,
 * and always NULL. */
const char *evaluate_op(Context *ctx, const Op *op, const Attr *const *operands,
                        const Attr **results);

/* Runs the functions of one module, and holds its variables from call to call. */
typedef struct Interpreter Interpreter;

/* Called after each op that has results, each time it runs. `results` last only for the call.
 * `violation` is what evaluate_op() would return. */
typedef void InterpreterObserver(const Op *op, const Attr *const *results, const char *violation,
                                 void *user);

/* Each variable starts with its initial value, or with zeros if it has none. */
Interpreter *interpreter_create(Context *ctx, const Op *module);
void interpreter_observe(Interpreter *interpreter, InterpreterObserver *observer, void *user);

/* Takes one input for each argument and stores one output for each result. Outputs may be
 * splats, and last until the next run. An op that cannot run is a fatal error, and so is a
 * gather or scatter index that is out of range. */
void interpreter_run(Interpreter *interpreter, const Op *func, const Attr *const *inputs,
                     const Attr **outputs);

/* Likewise, but an index that is out of range stops the run without a diagnostic. Returns the op
 * that had the index, or NULL. */
const Op *interpreter_try(Interpreter *interpreter, const Op *func, const Attr *const *inputs,
                          const Attr **outputs);

#endif
