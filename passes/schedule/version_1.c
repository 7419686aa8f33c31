#include "passes/schedule/version_1.h"

#include <stdlib.h>
#include <string.h>

#include "loops/usual_path.h"
#include "passes/schedule/legality.h"
#include "passes/schedule/loop_text.h"

bool is_stored_shape(const ScheduleFile *file, const LayerEntry *entry, const Generic *g)
{
    const char *next = entry->shape;
    int axis = 0;
    for (char *end; axis < g->axes.count; next = end + 1) {
        const int64_t extent = strtoll(next, &end, 10);
        int64_t points = g->axes.items[axis++].extent;
        while (points < extent && axis < g->axes.count)
            points *= g->axes.items[axis++].extent;
        if (points != extent || *end != 'x')
            return false;
    }
    return file->version == 1 && strcmp(next, elem_name(g->results.items[0].type->elem)) == 0;
}

bool is_stored_nest(const NestEntry *entry)
{
    const char *axes = entry->axes;
    return axes && !axes[strspn(axes, "abcdefghijklmnopqrstuvwxyz0123456789_, \t")] &&
           strpbrk(axes, "0123456789");
}

void note_lost_nest(Context *ctx, const NestEntry *entry)
{
    diag_note(ctx, entry->loc,
              "this nest no longer has the axes '%s', so its loops are chosen anew", entry->axes);
}

static bool lists_axes_of(const NestEntry *entry, const Generic *g)
{
    const char *axes = nest_axes(g);
    const size_t length = strlen(axes);
    return strncmp(entry->axes, axes, length) == 0 &&
           !entry->axes[length + strspn(entry->axes + length, " \t")];
}

/* Winograd's last nest has gained the direct sums behind its shortcuts. */
static void add_reductions(const Generic *g, int first_reduction, Schedule *schedule)
{
    int tile = 0;
    while (tile < schedule->count && schedule->loops[tile].mark != MARK_UNROLL &&
           schedule->loops[tile].mark != MARK_LANE)
        tile++;
    const Schedule old = *schedule;
    schedule->count = tile;
    for (int a = first_reduction; a < g->axes.count; a++)
        schedule_add(schedule, a, 1, MARK_SERIAL);
    for (int i = tile; i < old.count && schedule->count < COUNT_OF(old.loops); i++)
        schedule->loops[schedule->count++] = old.loops[i];
}

bool migrate_nest(const Generic *g, const NestEntry *entry, Schedule *schedule)
{
    const Generic usual = generic_usual_path(g);
    bool fits = lists_axes_of(entry, &usual);
    if (fits) {
        *schedule = loops_from_text(&usual, entry->loops, entry->loc);
        fits = schedule->count <= MAX_AXES && !group_fault(g, schedule);
    }
    if (fits)
        add_reductions(g, usual.axes.count, schedule);
    else
        note_lost_nest(g->ctx, entry);
    return fits;
}
