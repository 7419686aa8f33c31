#include "execute/thumb.h"
#include "support/wildcards.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Shell patterns for "mnemonic operands", with a bar between them. The first row to match holds. */
typedef struct {
    const char *patterns;
    ThumbKind kind;
    int results; /* how many of the leading operands it writes */
} Row;

static const Row vector_rows[] = {
    {"v[ls][dt]r*, q*]*|v[ls][dt]r*\\[q*", VECTOR_GATHER, 1},
    {"vld*", VECTOR_LOAD, 1},
    {"vst*", VECTOR_STORE, 0},
    {"vmov* q?\\[*", VECTOR_INSERT, 1},
    {"vcmp*|vpt*", VECTOR_COMPARE, 0},
    {"vmov* *, *, q?\\[*", VECTOR_COMPARE, 2},
    {"vmov* *q?\\[*|vm[ai][xn]nm*|v[an][bde][dsg]*.f*|vsub*.f*", VECTOR_COMPARE, 1},
    {"v*movn*|vqmovun*|v*shrn*|v*shrun*|vm[ai][xn]v*|vm[ai][xn]av*|vabav*", VECTOR_NARROW, 1},
    {"vml[as]ldav*|vrml[as]ldav*|vaddlv*", VECTOR_MULTIPLY, 2},
    {"v*mul*|v*ml[as]*|vfm*|vaddv*|vcvt*|vrint*|vmov*#*", VECTOR_MULTIPLY, 1},
    {"v[qr]shl*|vqrshl*|vrshr*|vadc*|vsbc*", VECTOR_ROUND, 1},
    {"*", VECTOR_SIMPLE, 1},
};

static const Row scalar_rows[] = {
    {"le *|letp *", THUMB_LOOP_END, 0},
    {"b *|b.[nw] *|b[!fik]? *|b[!fik]?.[nw] *|bl *|bx*|cbz*|cbnz*|tb[bh]*|wls*", THUMB_BRANCH, 0},
    {"ldm*|pop*|vldm*|vpop*|ldrd*", THUMB_MOVE_MANY, 2},
    {"stm*|push*|vstm*|vpush*|strd*", THUMB_MOVE_MANY, 0},
    {"ldr*|vldr*", THUMB_LOAD, 1},
    {"str*|vstr*", THUMB_STORE, 0},
    {"vctp*|vpst*|vpnot*", THUMB_PREDICATE, 0},
    {"vdiv*|vsqrt*", THUMB_FLOAT_DIVIDE, 1},
    {"v[anfs][dfmun]*.f64*|vm[ul]*.f64*", THUMB_DOUBLE, 1},
    {"vf*|vml*|vnml*", THUMB_FLOAT_MAC, 1},
    {"vcmp*|vmrs*|vmsr*", THUMB_SIMPLE, 0},
    {"v*", THUMB_FLOAT, 1},
    {"[su]div*", THUMB_DIVIDE, 1},
    {"[su]mull*|[su]mlal*|umaal*|[al]s[lr]l *", THUMB_COMPLEX, 2},
    {"mul*|ml[as]*|sm*|[su]sat*|q*|[su]bfx*|[su]xta*|[su]add*|[su]sub*", THUMB_COMPLEX, 1},
    {"[!mlsp]*, [al]s[lr] *|s[ub][bc]*, [al]s[lr] *", THUMB_COMPLEX, 1},
    {"cm[pn]*|tst*|teq*", THUMB_SIMPLE, 0},
    {"it*|mov *|movs *|mov.w *#*|movw *|[su]xt[bh] *|add*#*|sub*#*", THUMB_SLIGHT, 1},
    {"*", THUMB_SIMPLE, 1},
};

static bool matches(const char *patterns, const char *text)
{
    for (const char *next = patterns; *next; next += *next == '|') {
        char pattern[64];
        const int length = (int)strcspn(next, "|");
        snprintf(pattern, sizeof pattern, "%.*s", length, next);
        if (matches_wildcards(pattern, text))
            return true;
        next += length;
    }
    return false;
}

static RegisterSet span(long first, long count)
{
    return first + count <= THUMB_REGISTERS ? (((RegisterSet)1 << count) - 1) << first : 0;
}

/* Empty if the word names no register. */
static RegisterSet register_named(const char *word, size_t length)
{
    static const char aliases[][3] = {"sb", "sl", "fp", "ip", "sp", "lr", "pc"};
    for (int i = 0; length == 2 && i < COUNT_OF(aliases); i++)
        if (strncmp(word, aliases[i], length) == 0)
            return span(CORE_REGISTERS - COUNT_OF(aliases) + i, 1);
    if (length < 2 || length > 3 || !isdigit((unsigned char)word[1]) || !strchr("rsdq", *word))
        return 0;
    const long number = strtol(word + 1, NULL, 10);
    const long width = *word == 'q' ? 4 : *word == 'd' ? 2 : 1;
    return span((*word == 'r' ? 0 : CORE_REGISTERS) + number * width, width);
}

/* For a range such as r4-r7: the registers from the lowest of `from` up to those of `to`. */
static RegisterSet range_up_to(RegisterSet from, RegisterSet to)
{
    const RegisterSet first = from & -from;
    const RegisterSet last = to & -to;
    return first < last ? to | (last - first) : to;
}

static void read_operands(const char *text, int results, ThumbInstruction *instruction)
{
    RegisterSet previous = 0;
    RegisterSet moved = 0;
    bool is_address = false;
    const bool has_list = strchr(text, '{');
    for (const char *at = text; *at; at++) {
        const size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789");
        is_address |= *at == '[' && at[-1] == ' ';
        moved = *at == '{' ? 0 : moved;
        RegisterSet set = register_named(at, length);
        if (set) {
            previous = set = at[-1] == '-' ? range_up_to(previous, set) : set;
            instruction->named |= set;
            instruction->addressing |= is_address ? set : 0;
            moved |= is_address ? 0 : set;
            if (!is_address && results > 0)
                instruction->written |= set;
            results -= !has_list;
        }
        at += length ? length - 1 : 0;
    }
    instruction->words = __builtin_popcountll(moved);
}

bool read_thumb_instruction(const char *line, ThumbInstruction *instruction)
{
    char *end = NULL;
    char code[16];
    char mnemonic[24];
    char operands[96] = "";
    const unsigned long address = strtoul(line, &end, 16);
    if (end == line ||
        sscanf(end, ":\t%15[0-9a-f ]\t%23s\t%95[^@;<\n]", code, mnemonic, operands) < 2)
        return false;
    char text[sizeof mnemonic + sizeof operands];
    snprintf(text, sizeof text, "%s %s", mnemonic, operands);
    const Row *row = matches("v*[ {]q[0-7]*", text) ? vector_rows : scalar_rows;
    while (!matches(row->patterns, text))
        row++;
    const bool is_wide = strlen(code) > 5 && code[5] != ' ';
    *instruction = (ThumbInstruction){(uint32_t)address, is_wide ? 4 : 2, .kind = row->kind};
    if (row->kind != THUMB_BRANCH && row->kind != THUMB_LOOP_END)
        read_operands(text + strlen(mnemonic), row->results, instruction);
    return true;
}
