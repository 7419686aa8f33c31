/* What the passes that lower a whole model to TOSA have in common. */
#ifndef TOSA2C_PASSES_FRONTEND_DRIVER_H
#define TOSA2C_PASSES_FRONTEND_DRIVER_H

#include "passes/frontend/build.h"

/* Binds the batch of each public function and lowers it. Then erases them all, private ones too. */
typedef void FunctionLowering(void *user, Op *source);
void replace_functions(Context *ctx, const OpList *functions, FunctionLowering *lower, void *user);

/* An empty function before `source`, with its attributes. `source` stays, since it may be called.
 */
Op *begin_function_like(Context *ctx, Op *source);
void end_function(const Builder *b, Op *func, int result_count, Value *const *results);

/* A signature has a letter for each operand, then '>' and a letter for each result. A '*' repeats
 * the letter before it. `letters` points at the operands' or the results' letters. An index past
 * their end gives 0. */
char signature_letter(const char *letters, int index);

#endif
