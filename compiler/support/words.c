#include "support/words.h"

#include <string.h>

Words split_at_commas(Context *ctx, const char *list)
{
    Words words = {0};
    do {
        const size_t length = strcspn(list, ",");
        VEC_PUSH(ctx, &words, intern_bytes(ctx, list, length));
        list += length;
    } while (*list++);
    return words;
}
