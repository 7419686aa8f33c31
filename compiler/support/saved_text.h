/* The characters of a text file, and what editors, terminals and web pages leave among them. */
#ifndef TOSA2C_SUPPORT_SAVED_TEXT_H
#define TOSA2C_SUPPORT_SAVED_TEXT_H

/* `text` itself, unless it starts with UTF-8's byte-order mark. */
const char *after_byte_order_mark(const char *text);

/* If `at` starts with a character that cannot be seen, or that looks like another, a message that
 * names it and says what to do. Otherwise NULL. */
const char *stray_character_advice(const char *at);

/* The length in bytes of the character at `at`, or 0 if it is not well-formed UTF-8 (RFC 3629). */
int character_length(const char *at);

#endif
