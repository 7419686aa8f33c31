/* Where bufferization may make a tensor without a copy: in the buffer that it is returned in, in
 * the variable that it is read from or written to, or over the tensor that it updates. */
#ifndef TOSA2C_PASSES_MEMORY_HOMES_H
#define TOSA2C_PASSES_MEMORY_HOMES_H

#include "loops/generic.h"

typedef struct {
    Context *ctx;
    Map buffers;        /* in which tensors are to be made */
    Map owned;          /* the arguments of loops that have a buffer to themselves */
    Map straight_loops; /* found beforehand, since a loop loses its regions as it is bufferized */
} Homes;

/* Numbers the ops of every block in their order, which the functions below rely on. */
Homes homes_start(Context *ctx, Op *func);

/* The tensor whose buffer the result of a generic or a loop takes over, or NULL. */
Value *updated_in_place(const Homes *homes, const Value *result);

/* Asks that a tensor of the block end up in the buffer, which the block does not read. */
void choose_home(Homes *homes, const Block *block, Value *tensor, Value *buffer);

/* Lets the block's reads and writes of variables use those in place, where no value that is still
 * needed is lost by it. */
void choose_variable_homes(Homes *homes, Block *block);

/* Of the variable that a loop.read or a loop.write names. */
Value *variable_buffer(const Builder *b, const Op *access, const Type *type);

#endif
