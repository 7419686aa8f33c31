/* Feeds a recording to a streamed model, a hop at a time, and says when its answer changes. */
#include "word.h"

enum { SYS_WRITE0 = 4 };

int semihost(int operation, const void *argument);

/* From frames.S. On a real board, the microphone's front end fills a buffer of one hop. */
extern const int8_t frames[], frames_end[];

static _Alignas(WORD_WORKSPACE_ALIGN) unsigned char workspace[WORD_WORKSPACE_BYTES + 1];
static _Alignas(WORD_STATE_ALIGN) unsigned char state[WORD_STATE_BYTES];

static void print(const char *text, unsigned number)
{
    char digits[12] = {0};
    char *first = &digits[sizeof digits - 1];
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    semihost(SYS_WRITE0, text);
    semihost(SYS_WRITE0, first);
}

static unsigned best_class(const int8_t *scores)
{
    unsigned best = 0;
    for (unsigned i = 1; i < WORD_OUT0_COUNT; i++)
        if (scores[i] > scores[best])
            best = i;
    return best;
}

int main(void)
{
    int8_t scores[WORD_OUT0_COUNT];
    unsigned heard = WORD_OUT0_COUNT;
    unsigned hops = 0;
    word_reset(state);
    for (const int8_t *hop = frames; frames_end - hop >= WORD_IN0_COUNT; hop += WORD_IN0_COUNT) {
        if (word_run(workspace, state, hop, scores) != 0)
            return 1;
        hops++;
        if (best_class(scores) == heard)
            continue;
        heard = best_class(scores);
        print("hop ", hops);
        print(": class ", heard);
        semihost(SYS_WRITE0, "\n");
    }
    print("done after ", hops);
    semihost(SYS_WRITE0, " hops\n");
    return 0;
}
