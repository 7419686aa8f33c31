/* Builders of recurrent layers. Each is one loop, whose code does not grow with its steps. */
#ifndef TOSA2C_PASSES_FRONTEND_RECURRENT_H
#define TOSA2C_PASSES_FRONTEND_RECURRENT_H

#include "passes/frontend/build.h"

/* Replaces the `state` by the next one, given a step's input of [batch, feature]. */
typedef void RecurrentStep(const Builder *b, const void *cell, Value *input, Value **state);

typedef struct {
    Value *steps;   /* [step, batch, feature] */
    Value *lengths; /* [batch] of i32, or NULL. A sample keeps its state from its length on */
} Sequence;

/* Runs the steps, and leaves the final state in `state`. Gives the state's first tensor after each
 * step, with zeros past a sample's length. */
Value *make_recurrence(const Builder *b, Sequence sequence, int state_count, Value **state,
                       RecurrentStep *step, const void *cell);

/* One dense layer for all the steps, with weights of [output, feature]. */
Value *make_step_products(const Builder *b, Value *steps, Value *weights, Value *bias);

typedef enum { GATE_INPUT, GATE_FORGET, GATE_CELL, GATE_OUTPUT, GATE_COUNT } Gate;
enum { LSTM_HIDDEN, LSTM_CELL, LSTM_STATES };

/* Joins the tensors of all gates, so that a single product serves them. Those that are NULL are
 * left out. The result is a constant if it can be computed at compile time. */
Value *make_joined_gates(const Builder *b, Value *const *tensors);

/* A gate's part of [batch, gate * unit]. Only the input gate may be missing. */
Value *make_gate_slice(const Builder *b, Value *gates, Gate gate, int64_t units);

/* Usually the sigmoid, tanh and tanh. */
typedef enum { LSTM_OF_GATES, LSTM_OF_CANDIDATE, LSTM_OF_CELL, LSTM_ACTIVATIONS } LstmActivation;

/* An LSTM in floats. If the input gate has no bias and no weights, it is 1 minus the forget
 * gate. */
typedef struct {
    Value *weights;                      /* [gate * unit, feature] */
    Value *recurrent_weights;            /* [gate * unit, hidden] */
    Value *biases[GATE_COUNT];           /* [unit] */
    Value *peepholes[GATE_COUNT];        /* [unit], or NULL */
    Value *norm_weights[GATE_COUNT];     /* [unit] to normalize before the bias, or all NULL */
    Value *projection, *projection_bias; /* [hidden, unit] and [hidden], or NULL */
    double cell_limit, projection_limit; /* on the magnitudes; may be infinite */
    bool forgets_for_input;              /* the forget gate is 1 less the input gate */
    Value *(*activate)(const Builder *b, LstmActivation which, Value *x, const void *user);
    const void *user;
} Lstm;

/* As make_recurrence(), with a state of [batch, hidden] and [batch, unit]. */
Value *make_lstm(const Builder *b, const Lstm *lstm, Sequence sequence, Value **state);

#endif
