/* The arguments and results of an entry point, as options name them. */
#ifndef TOSA2C_PASSES_ENTRY_PORTS_H
#define TOSA2C_PASSES_ENTRY_PORTS_H

#include "ir/op.h"

typedef enum { ARGUMENTS, RESULTS } Side;

enum { NO_PORT = -1 };

/* Finds a port by its index, its place such as in2 or out1, or the model's own name for it. */
int port_index(const Op *func, Side side, const char *word);

/* Reports that a word in the value of `option` names no port. */
_Noreturn void refuse_port(Context *ctx, const Op *func, Side side, const char *option,
                           const char *word);

/* Takes those for which `goes` holds out of the signature. Such arguments must be unused. */
void remove_ports(Context *ctx, Op *func, Side side, const bool *goes);

typedef struct {
    const char *argument, *result;
} StatePair;

typedef VEC(StatePair) StatePairs;

/* Reads "h=next_h,in2..in5=out1..out4", with a pair for each place of a range. A fault is fatal. */
StatePairs parse_state_pairs(Context *ctx, const char *text);

typedef struct {
    const char *argument;
    int64_t axis, hop;
} StreamedPort;

typedef VEC(StreamedPort) StreamedPorts;

/* Reads "in0=1,2,audio=0,160". A fault is fatal. */
StreamedPorts parse_streamed_ports(Context *ctx, const char *text);

#endif
