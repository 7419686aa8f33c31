#include "import/onnx/message.h"

#include <pb_decode.h>
#include <string.h>

static const pb_wire_type_t wire_types[] = {
    [NUMBER_VARINT] = PB_WT_VARINT, [NUMBER_FIXED32] = PB_WT_32BIT, [NUMBER_FIXED64] = PB_WT_64BIT};

typedef struct {
    pb_wire_type_t wire_type;
    Message content; /* the bytes of a number, or those after a length */
} Field;

Message message_of_file(Reader *reader)
{
    return (Message){reader, (const uint8_t *)reader->source->bytes, reader->source->length, true};
}

Loc message_loc(Message m)
{
    return reader_loc(m.reader, (size_t)((const char *)m.bytes - m.reader->source->bytes));
}

void message_fail(Message m, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_report(m.reader->ctx, SEVERITY_ERROR, message_loc(m), "the ONNX file is damaged: ", format,
                arguments);
    va_end(arguments);
    context_escape(m.reader->ctx);
}

static pb_istream_t stream_of(Message m)
{
    return pb_istream_from_buffer(m.bytes, m.length);
}

/* The last `length` bytes of the message. */
static Message tail(Message m, size_t length)
{
    return (Message){m.reader, m.bytes + m.length - length, length, true};
}

static bool skip_content(pb_istream_t *stream, pb_wire_type_t wire_type, size_t *length)
{
    pb_istream_t inner;
    const size_t before = stream->bytes_left;
    if (wire_type == PB_WT_STRING ? !pb_make_string_substream(stream, &inner)
                                  : !pb_skip_field(stream, wire_type))
        return false;
    *length = wire_type == PB_WT_STRING ? inner.bytes_left : before - stream->bytes_left;
    return true;
}

static bool next_field(Message *rest, int wanted, Field *field)
{
    while (rest->length) {
        pb_istream_t stream = stream_of(*rest);
        uint32_t number = 0;
        size_t length = 0;
        bool is_at_end = false;
        if (!pb_decode_tag(&stream, &field->wire_type, &number, &is_at_end) || !number ||
            !skip_content(&stream, field->wire_type, &length))
            message_fail(*rest,
                         "a field is malformed or runs past its end; was the file cut short?");
        *rest = tail(*rest, stream.bytes_left);
        field->content = (Message){rest->reader, rest->bytes - length, length, true};
        if (number == (uint32_t)wanted)
            return true;
    }
    return false;
}

static void require_wire_type(Field field, int number, pb_wire_type_t wire_type)
{
    if (field.wire_type != wire_type)
        message_fail(field.content, "field %d of a message has the wrong encoding", number);
}

bool message_next(Message *rest, int field, Message *item)
{
    Field found;
    if (!next_field(rest, field, &found))
        return false;
    require_wire_type(found, field, PB_WT_STRING);
    *item = found.content;
    return true;
}

int64_t message_count(Message m, int field)
{
    int64_t count = 0;
    FOR_EACH_ITEM (item, m, field)
        count++;
    return count;
}

/* Protocol buffers would merge a field that is given twice. No writer of models relies on that,
 * so it is refused. */
Message message_child(Message m, int field)
{
    Message child = {m.reader, m.bytes, 0, false};
    FOR_EACH_ITEM (item, m, field) {
        if (child.is_present)
            message_fail(item, "field %d of a message is given twice", field);
        child = item;
    }
    return child;
}

const char *message_text(Message string)
{
    if (memchr(string.bytes, '\0', string.length))
        message_fail(string, "a name holds a zero byte");
    return intern_bytes(string.reader->ctx, string.bytes, string.length);
}

const char *message_string(Message m, int field)
{
    return message_text(message_child(m, field));
}

static uint64_t take_number(Message *rest, NumberEncoding encoding)
{
    pb_istream_t stream = stream_of(*rest);
    uint64_t number = 0;
    uint32_t half = 0;
    if (!(encoding == NUMBER_VARINT    ? pb_decode_varint(&stream, &number)
          : encoding == NUMBER_FIXED32 ? pb_decode_fixed32(&stream, &half)
                                       : pb_decode_fixed64(&stream, &number)))
        message_fail(*rest, "a number is malformed: %s", PB_GET_ERROR(&stream));
    *rest = tail(*rest, stream.bytes_left);
    return number | half;
}

static uint64_t last_number(Message m, int field, NumberEncoding encoding, uint64_t number)
{
    for (Field found; next_field(&m, field, &found);) {
        require_wire_type(found, field, wire_types[encoding]);
        number = take_number(&found.content, encoding);
    }
    return number;
}

int64_t message_int(Message m, int field, int64_t fallback)
{
    return (int64_t)last_number(m, field, NUMBER_VARINT, (uint64_t)fallback);
}

float message_float(Message m, int field)
{
    const uint32_t bits = (uint32_t)last_number(m, field, NUMBER_FIXED32, 0);
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

Text message_numbers(Message m, int field, NumberEncoding encoding, size_t size)
{
    Text numbers = {.ctx = m.reader->ctx};
    for (Field found; next_field(&m, field, &found);) {
        if (found.wire_type != PB_WT_STRING)
            require_wire_type(found, field, wire_types[encoding]);
        while (found.content.length) {
            const uint64_t number = take_number(&found.content, encoding);
            text_append(&numbers, (const char *)&number, size);
        }
    }
    return numbers;
}

const Attr *message_ints(Message m, int field)
{
    Text numbers = message_numbers(m, field, NUMBER_VARINT, sizeof(int64_t));
    const Attr *ints = attr_ints(numbers.ctx, ELEM_I64, (int64_t)(numbers.length / sizeof(int64_t)),
                                 (const int64_t *)(const void *)numbers.bytes);
    text_free(&numbers);
    return ints;
}
