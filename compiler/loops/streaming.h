/* What stream-windows leaves on the module: an array with a dictionary for each layer over time, of
 * `op`, `name`, `line`, `rows`, `rows_per_call` and `reason`, as in tosa2c_streamed_layer. */
#ifndef TOSA2C_LOOPS_STREAMING_H
#define TOSA2C_LOOPS_STREAMING_H

#define STREAMED_LAYERS_ATTR "tosa2c.streamed_layers"

/* On a streamed argument of an entry point from a list of shapes: the extents of its whole window.
 * The argument itself is one hop long in all of them. */
#define WINDOW_ATTR "tosa2c.window"

#endif
