#include "cli/expectations.h"
#include "cli/system.h"

#include <stdlib.h>
#include <string.h>

enum { UNKNOWN_LINE = 0, NEXT_CODE_LINE = -1 };

typedef struct Expectation {
    tosa2c_severity severity;
    int line, written_at;
    char *text;
    bool is_pattern; /* the parts of the text in {{ }} are regular expressions */
    bool met;
} Expectation;

static bool skip(const char **text, const char *prefix)
{
    if (strncmp(*text, prefix, strlen(prefix)) != 0)
        return false;
    *text += strlen(prefix);
    return true;
}

/* place := ['@' ('+' N | '-' N | 'above' | 'below' | 'unknown')] */
static int parse_place(const char **text, int line, int last_code_line)
{
    if (skip(text, "@above"))
        return last_code_line;
    if (skip(text, "@below"))
        return NEXT_CODE_LINE;
    if (skip(text, "@unknown"))
        return UNKNOWN_LINE;
    if (!skip(text, "@"))
        return line;
    char *end = NULL;
    const long distance = strtol(*text, &end, 10);
    *text = end;
    return distance > -line && distance < INT32_MAX - line ? line + (int)distance : INT32_MAX;
}

/* 'expected-' severity ['-re'] place '{{' text '}}' */
static bool parse_expectation(const char *text, int line, int last_code_line, Expectation *parsed)
{
    text = strstr(text, "expected-");
    if (!text || !skip(&text, "expected-"))
        return false;
    *parsed = (Expectation){.severity = TOSA2C_NOTE, .written_at = line};
    while (!skip(&text, severity_name(parsed->severity)))
        if (parsed->severity++ == TOSA2C_ERROR)
            return false;
    parsed->is_pattern = skip(&text, "-re");
    text += strspn(text, " \t");
    parsed->line = parse_place(&text, line, last_code_line);
    text += strspn(text, " \t");
    if (!skip(&text, "{{"))
        return false;
    const char *end = strrchr(text, '}');
    if (!end || end == text || end[-1] != '}')
        return false;
    parsed->text = copy_of(text, (size_t)(end - 1 - text));
    return true;
}

Expectations expectations_read(const char *file, const char *text)
{
    Expectations all = {.file = file};
    int last_code_line = 1;
    int placed = 0;
    for (int line = 1; *text; line++) {
        const size_t length = strcspn(text, "\r\n");
        char *content = copy_of(text, length);
        Expectation parsed;
        if (parse_expectation(content, line, last_code_line, &parsed)) {
            all.items = or_die(realloc(all.items, (size_t)(all.count + 1) * sizeof parsed));
            all.items[all.count++] = parsed;
        } else {
            last_code_line = line;
            for (; placed < all.count; placed++)
                if (all.items[placed].line == NEXT_CODE_LINE)
                    all.items[placed].line = line;
        }
        free(content);
        text += length + line_end_length(text + length);
    }
    return all;
}

static bool matches_pattern(const char *text, const char *message)
{
    char *pattern = or_die(calloc(2 * strlen(text) + 1, 1));
    bool in_expression = false;
    for (char *out = pattern; *text;) {
        if (skip(&text, in_expression ? "}}" : "{{")) {
            *out++ = in_expression ? ')' : '(';
            in_expression = !in_expression;
            continue;
        }
        if (!in_expression && strchr("\\^$.|?*+()[{", *text))
            *out++ = '\\';
        *out++ = *text++;
    }
    const bool matches = matches_expression(pattern, message);
    free(pattern);
    return matches;
}

static bool describes(const Expectation *expected, const tosa2c_diagnostic *diagnostic)
{
    if (expected->severity != diagnostic->severity || expected->line != diagnostic->line)
        return false;
    return expected->is_pattern ? matches_pattern(expected->text, diagnostic->message)
                                : strstr(diagnostic->message, expected->text) != NULL;
}

void expectations_match(const tosa2c_diagnostic *diagnostic, void *user)
{
    Expectations *all = user;
    bool expected = false;
    for (int i = 0; i < all->count; i++) {
        if (describes(&all->items[i], diagnostic)) {
            all->items[i].met = true;
            expected = true;
        }
    }
    /* Our notes go beyond MLIR's, whose tests should still pass. */
    if (expected || all->allows_others || diagnostic->severity == TOSA2C_NOTE)
        return;
    char *message =
        formatted("unexpected %s: %s", severity_name(diagnostic->severity), diagnostic->message);
    tosa2c_diagnostic unexpected = *diagnostic;
    unexpected.severity = TOSA2C_ERROR;
    unexpected.message = message;
    print_diagnostic(stderr, &unexpected);
    free(message);
    all->failed = true;
}

bool expectations_finish(Expectations *expectations)
{
    for (int i = 0; i < expectations->count; i++) {
        const Expectation *expected = &expectations->items[i];
        if (!expected->met) {
            fprintf(stderr, "%s:%d:1: error: expected %s \"%s\" was not produced\n",
                    expectations->file, expected->written_at, severity_name(expected->severity),
                    expected->text);
            expectations->failed = true;
        }
        free(expected->text);
    }
    free(expectations->items);
    return !expectations->failed;
}
