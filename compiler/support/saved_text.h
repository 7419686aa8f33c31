/* What editors, terminals and web pages leave in a text file without the user seeing it. */
#ifndef TOSA2C_SUPPORT_SAVED_TEXT_H
#define TOSA2C_SUPPORT_SAVED_TEXT_H

/* `text` itself, unless it starts with UTF-8's byte-order mark. */
const char *after_byte_order_mark(const char *text);

/* If `at` starts with a character that cannot be seen, or that looks like another, a message that
 * names it and says what to do. Otherwise NULL. */
const char *stray_character_advice(const char *at);

#endif
