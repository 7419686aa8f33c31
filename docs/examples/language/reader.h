/* Feeds tokens to the compiled model, through whichever entry points suit their number. */
#ifndef READER_H
#define READER_H

#include <stddef.h>
#include <stdint.h>

typedef struct Reader Reader;

/* Maps the weight file. Gives NULL and sets `error` if that fails. */
Reader *reader_open(const char *path, const char **error);
void reader_close(Reader *reader);

/* Reads `count` tokens that stand at `position`, and forgets any that were read there or later.
 * Gives a logit for each token that could follow, valid until the next call. Gives NULL if there
 * are no tokens, one is unknown, or they leave a gap or pass the context's end. */
const float *reader_read(Reader *reader, const int32_t *tokens, size_t count, size_t position);

#endif
