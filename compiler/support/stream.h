/* Text that is taken away as it is made, so that a long one is never held whole. */
#ifndef TOSA2C_SUPPORT_STREAM_H
#define TOSA2C_SUPPORT_STREAM_H

#include "support/text.h"

typedef void StreamSink(const char *bytes, size_t length, void *user);

/* A producer appends to `text`. Without a sink, everything stays there. */
typedef struct {
    Text text;
    StreamSink *sink;
    void *user;
} Stream;

typedef void Producer(Stream *out, const void *source);

/* Lets the sink have the text so far, if that is long enough to be worth a call. */
void stream_offer(Stream *stream);

/* Gives the sink all that `produce` makes of `source`. */
void stream_into(Context *ctx, Producer *produce, const void *source, StreamSink *sink, void *user);

#endif
