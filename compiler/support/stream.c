#include "support/stream.h"

enum { PIECE_BYTES = 256 << 10 };

void stream_offer(Stream *stream)
{
    if (!stream->sink || stream->text.length < PIECE_BYTES)
        return;
    stream->sink(stream->text.bytes, stream->text.length, stream->user);
    stream->text.length = 0;
}

void stream_into(Context *ctx, Producer *produce, const void *source, StreamSink *sink, void *user)
{
    Stream stream = {{.ctx = ctx}, sink, user};
    produce(&stream, source);
    sink(text_string(&stream.text), stream.text.length, user);
    text_free(&stream.text);
}
