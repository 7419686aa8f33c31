/* Messages of a protocol buffer, read in place with nanopb's streams.
 *
 * A message is a range of the file, and a field is decoded when it is asked for. So weights are not
 * copied, and nesting costs stack only where a reader follows it. Damage is a fatal error. */
#ifndef TOSA2C_IMPORT_ONNX_MESSAGE_H
#define TOSA2C_IMPORT_ONNX_MESSAGE_H

#include "import/reader.h"

/* A message, or the bytes of a string. One that is absent is empty, and is located at its
 * parent's start. */
typedef struct {
    Reader *reader;
    const uint8_t *bytes;
    size_t length;
    bool is_present;
} Message;

typedef enum { NUMBER_VARINT, NUMBER_FIXED32, NUMBER_FIXED64 } NumberEncoding;

Message message_of_file(Reader *reader);
Loc message_loc(Message m);
_Noreturn void message_fail(Message m, const char *format, ...) PRINTF_LIKE(2, 3);

/* Finds the next message or string of a repeated field, and moves `rest` past it. */
bool message_next(Message *rest, int field, Message *item);
#define FOR_EACH_ITEM(item, message, field)                                                        \
    for (Message item, item##_rest = (message); message_next(&item##_rest, field, &item);)

int64_t message_count(Message m, int field);
Message message_child(Message m, int field);

/* Both are interned. */
const char *message_text(Message string);
const char *message_string(Message m, int field);

int64_t message_int(Message m, int field, int64_t fallback);
float message_float(Message m, int field);

/* The low `size` bytes of each number of a repeated field, be it packed or not. */
Text message_numbers(Message m, int field, NumberEncoding encoding, size_t size);

/* Reads a repeated int64 field. */
const Attr *message_ints(Message m, int field);

#endif
