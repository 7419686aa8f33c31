/* Buffers: where tensors lie once a function is bufferized.
 *
 * Such a function returns nothing. Its arguments are the model's inputs, as many as `input_count`
 * says, and then its outputs; `signature` keeps the type that it had. loop.buffer gives every other
 * buffer: in the workspace, or in the state if it has the `name` of a variable. Planning gives each
 * an `offset` in bytes; with the arguments in the workspace, the function's `argument_offsets` has
 * theirs. Constants stay constants.
 *
 * A workspace that is cut into pools has their sizes in `pool_bytes`. Offsets then count through
 * one pool after another, and no buffer lies in two. */
#ifndef TOSA2C_LOOPS_BUFFER_H
#define TOSA2C_LOOPS_BUFFER_H

#include "loops/ops.h"
#include "target/target.h"

Value *build_buffer(const Builder *b, const Type *tensor);

/* Refuses a function that lacks that form, since its text may have been written by hand. */
void require_bufferized(Context *ctx, const Op *func);

/* False if the buffer lies elsewhere. The function has been planned. */
bool workspace_offset(const Op *func, const Value *buffer, int64_t *offset);

/* A workspace that is not cut is its own only pool. */
int pool_count(const Op *func);
int64_t pool_bytes(const Op *func, int pool);

typedef struct {
    int pool;
    int64_t offset;
} PoolOffset;

/* Where an offset in the workspace lies. */
PoolOffset pool_offset(const Op *func, int64_t offset);

/* The alignment of the workspace, of the state, of each buffer in them, and of each constant. */
int64_t buffer_alignment(const Target *target);

#endif
