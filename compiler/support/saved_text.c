#include "support/saved_text.h"

#include <string.h>

#include "support/text.h"

static const char byte_order_mark[] = "\xEF\xBB\xBF";
static const char quote_advice[] = "here is a typographic quote; write a plain one";
static const char dash_advice[] = "here is a typographic dash; write a plain '-'";
static const char utf16_advice[] = "the file is UTF-16 text, not UTF-8; save it as UTF-8";

static const struct {
    const char *bytes, *advice;
} stray_characters[] = {
    {"\xC2\xA0", "here is a no-break space, as in text from a web page; write a plain space"},
    {"\xE2\x80\x8B", "here is a space of zero width; delete it"},
    {"\xE2\x80\x9C", quote_advice},
    {"\xE2\x80\x9D", quote_advice},
    {"\xE2\x80\x93", dash_advice},
    {"\xE2\x88\x92", dash_advice},
    {"\x1B[", "here is a terminal's colour code; save the text without colours"},
    {byte_order_mark, "here is a byte-order mark, as when two files are joined; delete it"},
    {"\xFF\xFE", utf16_advice},
    {"\xFE\xFF", utf16_advice},
};

const char *after_byte_order_mark(const char *text)
{
    return has_prefix(text, byte_order_mark) ? text + strlen(byte_order_mark) : text;
}

const char *stray_character_advice(const char *at)
{
    for (int i = 0; i < COUNT_OF(stray_characters); i++)
        if (has_prefix(at, stray_characters[i].bytes))
            return stray_characters[i].advice;
    return NULL;
}

int character_length(const char *at)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char lead = (unsigned char)*at;
    if (lead < 0x80)
        return 1;
    if (lead < 0xC0 || lead >= 0xF8)
        return 0;
    const int length = 2 + (lead >= 0xE0) + (lead >= 0xF0);
    uint32_t code = lead & (0x7FU >> length);
    for (int i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3FU);
    }
    const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < smallest[length] || code > 0x10FFFF || is_surrogate ? 0 : length;
}
