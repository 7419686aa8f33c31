/* Byte-level byte-pair encoding, as in GPT-2. */
#ifndef TOKENIZER_H
#define TOKENIZER_H

#include "vocabulary.h"

/* `tokens` has room for one token for each byte. Gives their number, or -1 unless the text is
 * UTF-8. A byte that the vocabulary lacks is left out, as Hugging Face's tokenizer does. */
ptrdiff_t tokenize(Text text, int32_t *tokens);

#endif
