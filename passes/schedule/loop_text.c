#include "passes/schedule/loop_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "loops/group.h"
#include "support/text.h"

#define BLANKS " \t\r"

const char *axis_label(const Generic *g, int axis)
{
    const char *name = g->axes.items[axis].name;
    int count = 1;
    for (int a = 0; a < axis; a++)
        count += strcmp(g->axes.items[a].name, name) == 0;
    return count == 1 ? name : format_string(g->ctx, "%s.%d", name, count);
}

const char *loops_to_text(const Generic *g, const Schedule *schedule)
{
    Text text = {.ctx = g->ctx};
    int64_t steps[MAX_AXES] = {0};
    for (int i = 0; i < schedule->count; i++) {
        const Loop *loop = &schedule->loops[i];
        if (loop->step == steps[loop->axis])
            continue; /* it runs once */
        steps[loop->axis] = loop->step;
        text_printf(&text, "%s%s", text.length ? ", " : "", axis_label(g, loop->axis));
        if (loop->step > 1)
            text_printf(&text, " by %" PRId64, loop->step);
        if (mark_word(loop->mark))
            text_printf(&text, " %s", mark_word(loop->mark));
    }
    return text_finish(&text);
}

typedef struct {
    const Generic *g;
    const char *next;
    Loc loc; /* of `next` */
} Parser;

static void advance(Parser *p, size_t length)
{
    length += strspn(p->next + length, BLANKS);
    p->next += length;
    p->loc.offset += length;
}

static bool accept(Parser *p, const char *word)
{
    const size_t length = *p->next == ',' ? 1 : strcspn(p->next, BLANKS ",");
    if (length != strlen(word) || memcmp(p->next, word, length) != 0)
        return false;
    advance(p, length);
    return true;
}

static int parse_axis(Parser *p)
{
    Text labels = {.ctx = p->g->ctx};
    for (int a = 0; a < p->g->axes.count; a++)
        if (accept(p, axis_label(p->g, a)))
            return a;
    for (int a = 0; a < p->g->axes.count; a++)
        text_printf(&labels, " %s", axis_label(p->g, a));
    diag_fatal(p->g->ctx, p->loc, "expected an axis of this nest, which has:%s",
               labels.length ? labels.bytes : " none");
}

static Loop parse_loop(Parser *p)
{
    Loop loop = {.axis = parse_axis(p), .step = 1};
    if (accept(p, "by")) {
        char *end = NULL;
        loop.step = strtoll(p->next, &end, 10);
        if (loop.step < 1 || loop.step > INT32_MAX)
            diag_fatal(p->g->ctx, p->loc, "expected a step from 1 to %d", (int)INT32_MAX);
        advance(p, (size_t)(end - p->next));
    }
    for (Mark mark = MARK_SERIAL; mark <= MARK_MATRIX && !loop.mark; mark++)
        if (mark_word(mark) && accept(p, mark_word(mark)))
            loop.mark = mark;
    return loop;
}

Schedule loops_from_text(const Generic *g, const char *text, Loc loc)
{
    Parser p = {g, text, loc};
    Schedule schedule = {0};
    do {
        if (schedule.count == COUNT_OF(schedule.loops))
            diag_fatal(g->ctx, p.loc, "a nest has at most %d loops", COUNT_OF(schedule.loops));
        schedule.loops[schedule.count++] = parse_loop(&p);
    } while (accept(&p, ","));
    if (*p.next)
        diag_fatal(g->ctx, p.loc, "expected 'by', 'unroll', 'lanes', 'matrix' or ','");
    for (int a = 0; g->pace.rate && a <= shared_axis_count(g) && a < schedule.count; a++)
        if (schedule.loops[a].mark == MARK_SERIAL)
            schedule.loops[a].mark = g->axes.items[a].mark;
    return schedule;
}
