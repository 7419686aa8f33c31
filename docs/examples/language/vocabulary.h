/* The tables that export.py writes into vocabulary.c. */
#ifndef VOCABULARY_H
#define VOCABULARY_H

#include <stddef.h>
#include <stdint.h>

enum { NO_TOKEN = -1 };

typedef struct {
    const char *bytes;
    size_t length;
} Text;

typedef struct {
    int32_t left, right;
    int32_t rank; /* the lowest merges first */
    int32_t token;
} Merge;

typedef enum { OTHER, LETTER, NUMBER, SINGLE_DIGIT, SPACE } CharacterKind;

typedef struct {
    uint32_t first; /* code point; the run ends where the next begins */
    CharacterKind kind;
} CharacterRun;

extern const Text token_texts[];
extern const int32_t byte_tokens[];  /* NO_TOKEN for a byte that the vocabulary lacks */
extern const int32_t added_tokens[]; /* those that are found whole in a text, longest first */
extern const int32_t end_tokens[];
extern const Merge merges[]; /* ordered by left, then right */
extern const CharacterRun character_runs[];
extern const size_t token_text_count, byte_token_count, added_token_count, end_token_count,
    merge_count, character_run_count;

extern const size_t context_length; /* the most tokens that the model's cache holds */

#endif
