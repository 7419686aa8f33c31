#define _POSIX_C_SOURCE 200809L

#include "reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "llm.h"
#include "vocabulary.h"

struct Reader {
    _Alignas(LLM_WORKSPACE_ALIGN) char workspace[LLM_WORKSPACE_BYTES];
    _Alignas(LLM_STATE_ALIGN) char state[LLM_STATE_BYTES];
    void *weights;
    int32_t *chunk;
    float *logits;
    size_t filled;
};

static size_t chunk_length(const llm_shape *shape)
{
    return (size_t)shape->in0_shape[0];
}

static const char *map_weights(Reader *reader, const char *path)
{
    static const char mismatch[] = "these are not the weights that this program was built for";
    const int file = open(path, O_RDONLY);
    if (file < 0)
        return strerror(errno);
    struct stat status;
    if (fstat(file, &status) != 0 || status.st_size != LLM_WEIGHTS_BYTES) {
        close(file);
        return mismatch;
    }
    void *weights = mmap(NULL, LLM_WEIGHTS_BYTES, PROT_READ, MAP_PRIVATE, file, 0);
    const int cause = errno;
    close(file);
    if (weights == MAP_FAILED)
        return strerror(cause);
    reader->weights = weights;
    return llm_check_weights(weights, LLM_WEIGHTS_BYTES) ? mismatch : NULL;
}

Reader *reader_open(const char *path, const char **error)
{
    Reader *reader = aligned_alloc(_Alignof(Reader), sizeof *reader);
    *error = strerror(ENOMEM);
    if (!reader)
        return NULL;
    reader->weights = NULL;
    reader->chunk = calloc(chunk_length(&llm_shapes[LLM_SHAPE_COUNT - 1]), sizeof *reader->chunk);
    reader->logits = calloc(token_text_count, sizeof *reader->logits);
    reader->filled = 0;
    if (reader->chunk && reader->logits)
        *error = map_weights(reader, path);
    if (*error) {
        reader_close(reader);
        return NULL;
    }
    llm_reset(reader->state);
    return reader;
}

void reader_close(Reader *reader)
{
    if (reader->weights)
        munmap(reader->weights, LLM_WEIGHTS_BYTES);
    free(reader->chunk);
    free(reader->logits);
    free(reader);
}

/* The longest that is at least half full. Its padding takes rows of the cache too, which the mask
 * hides until later tokens overwrite them. */
static const llm_shape *shape_for(size_t count, size_t room)
{
    const llm_shape *shape = &llm_shapes[LLM_SHAPE_COUNT - 1];
    while (shape > llm_shapes && (chunk_length(shape) > 2 * count || chunk_length(shape) > room))
        shape--;
    return shape;
}

const float *reader_read(Reader *reader, const int32_t *tokens, size_t count, size_t position)
{
    if (!count || position > reader->filled || count > context_length - position)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if ((size_t)tokens[i] >= token_text_count)
            return NULL;
    reader->filled = position;
    while (count) {
        const llm_shape *shape = shape_for(count, context_length - reader->filled);
        const size_t taken = count < chunk_length(shape) ? count : chunk_length(shape);
        const int32_t first = (int32_t)reader->filled;
        const int32_t last = (int32_t)taken - 1;
        for (size_t i = 0; i < chunk_length(shape); i++)
            reader->chunk[i] = i < taken ? tokens[i] : 0;
        if (shape->run(reader->workspace, reader->weights, reader->state, reader->chunk, &first,
                       &last, reader->logits))
            return NULL;
        reader->filled += taken;
        tokens += taken;
        count -= taken;
    }
    return reader->logits;
}
