/* Continues a text with a language model. */
#define _XOPEN_SOURCE 700

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "reader.h"
#include "tokenizer.h"

static const char usage[] =
    "usage: generate [-n TOKENS] [-t TEMPERATURE] [-s SEED] WEIGHTS [PROMPT]\n"
    "Without PROMPT, it is read from standard input.";

static _Noreturn void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("generate: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        fail("out of memory");
    return memory;
}

static double number(int option, const char *text)
{
    char *end;
    const double value = strtod(text, &end);
    const bool is_whole = option != 't';
    if (end == text || *end || !(value >= 0 && value <= INT32_MAX) ||
        (is_whole && value != floor(value)))
        fail("-%c takes a %snumber from 0 to %d, not '%s'", option, is_whole ? "whole " : "",
             INT32_MAX, text);
    return value;
}

/* No longer text fits the context. */
static size_t most_prompt_bytes(void)
{
    size_t longest = 0;
    for (size_t token = 0; token < token_text_count; token++)
        longest = token_texts[token].length > longest ? token_texts[token].length : longest;
    return longest * context_length;
}

/* Without the byte order mark that an editor may have put first. */
static Text read_input(char *buffer, size_t capacity)
{
    const size_t length = fread(buffer, 1, capacity, stdin);
    if (ferror(stdin))
        fail("cannot read the prompt");
    if (length == capacity)
        fail("the prompt is longer than the context of %zu tokens", context_length);
    const size_t mark = length >= 3 && memcmp(buffer, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return (Text){buffer + mark, length - mark};
}

static int32_t *prompt_tokens(const char *argument, size_t *count)
{
    const size_t capacity = most_prompt_bytes() + 1;
    char *buffer = allocate(capacity, 1);
    const Text text = argument ? (Text){argument, strlen(argument)} : read_input(buffer, capacity);
    int32_t *tokens = allocate(text.length + 1, sizeof *tokens);
    const ptrdiff_t found = tokenize(text, tokens);
    free(buffer);
    if (found <= 0)
        fail(found ? "the prompt is not UTF-8" : "the prompt is empty");
    *count = (size_t)found;
    if (*count > context_length)
        fail("the prompt's %zu tokens are more than the context of %zu", *count, context_length);
    return tokens;
}

/* The largest logit after Gumbel noise is a sample of the softmax. */
static int32_t choose(const float *logits, double temperature)
{
    size_t best = 0;
    double highest = -INFINITY;
    for (size_t token = 0; token < token_text_count; token++) {
        const double noise = temperature > 0 ? -log(-log(drand48())) : 0;
        const double score = logits[token] + temperature * noise;
        if (score > highest) {
            best = token;
            highest = score;
        }
    }
    return (int32_t)best;
}

static bool ends_text(int32_t token)
{
    for (size_t i = 0; i < end_token_count; i++)
        if (token == end_tokens[i])
            return true;
    return false;
}

static void print(Text text)
{
    if (fwrite(text.bytes, 1, text.length, stdout) != text.length || fflush(stdout) != 0)
        fail("cannot write the text");
}

/* Each new token takes the place of the `count` that were read last. */
static void generate(Reader *reader, int32_t *tokens, size_t count, size_t most, double temperature)
{
    for (size_t position = 0; most; most--, position += count, count = 1) {
        if (position == context_length) {
            fprintf(stderr, "generate: the context of %zu tokens is full\n", context_length);
            break;
        }
        const float *logits = reader_read(reader, tokens, count, position);
        if (!logits)
            fail("the model failed at token %zu", position);
        tokens[0] = choose(logits, temperature);
        if (ends_text(tokens[0]))
            break;
        print(token_texts[tokens[0]]);
    }
    print((Text){"\n", 1});
}

int main(int argc, char **argv)
{
    size_t most = 256;
    double temperature = 0;
    srand48(0);
    for (int option; (option = getopt(argc, argv, "n:t:s:")) != -1;) {
        if (option == 'n')
            most = (size_t)number(option, optarg);
        else if (option == 't')
            temperature = number(option, optarg);
        else if (option == 's')
            srand48((long)number(option, optarg));
        else
            fail("%s", usage);
    }
    if (argc - optind < 1 || argc - optind > 2)
        fail("%s", usage);

    const char *error;
    Reader *reader = reader_open(argv[optind], &error);
    if (!reader)
        fail("%s: %s", argv[optind], error);
    size_t count;
    int32_t *tokens = prompt_tokens(argv[optind + 1], &count);
    generate(reader, tokens, count, most, temperature);
    free(tokens);
    reader_close(reader);
    return EXIT_SUCCESS;
}
