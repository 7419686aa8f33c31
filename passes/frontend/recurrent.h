/* Builders of recurrent layers. Each is one loop, whose code does not grow with its steps. */
#ifndef TOSA2C_PASSES_FRONTEND_RECURRENT_H
#define TOSA2C_PASSES_FRONTEND_RECURRENT_H

#include "passes/frontend/build.h"

/* Replaces the `state` by the next one, given a step's input of [batch, feature]. */
typedef void RecurrentStep(const Builder *b, const void *cell, Value *input, Value **state);

/* Steps through a sequence of [step, batch, feature], and leaves the last `state`. Gives the first
 * tensor of the state after each step. */
Value *make_recurrence(const Builder *b, Value *sequence, int state_count, Value **state,
                       RecurrentStep *step, const void *cell);

typedef enum { GATE_INPUT, GATE_FORGET, GATE_CELL, GATE_OUTPUT, GATE_COUNT } Gate;
enum { LSTM_HIDDEN, LSTM_CELL, LSTM_STATES };

/* The tensors of all gates, one after another, so that a single product serves them. Those that
 * are NULL are left out. A constant if they can be computed at compile time. */
Value *make_joined_gates(const Builder *b, Value *const *tensors);

/* A gate's part of [batch, gate * unit]. Only the input gate may be missing. */
Value *make_gate_slice(const Builder *b, Value *gates, Gate gate, int64_t units);

/* In floats. Without a bias and weights for the input gate, that is 1 less the forget gate. */
typedef struct {
    Value *weights;                      /* [gate * unit, feature] */
    Value *recurrent_weights;            /* [gate * unit, hidden] */
    Value *biases[GATE_COUNT];           /* [unit] */
    Value *peepholes[GATE_COUNT];        /* [unit], or NULL */
    Value *norm_weights[GATE_COUNT];     /* [unit] to normalize before the bias, or all NULL */
    Value *projection, *projection_bias; /* [hidden, unit] and [hidden], or NULL */
    double cell_limit, projection_limit; /* on the magnitudes; may be infinite */
    /* Of the cell gate and of the cell, usually tanh. */
    Value *(*activate)(const Builder *b, Value *x, const void *user);
    const void *user;
} Lstm;

/* As make_recurrence(), with a state of [batch, hidden] and [batch, unit]. */
Value *make_lstm(const Builder *b, const Lstm *lstm, Value *sequence, Value **state);

#endif
