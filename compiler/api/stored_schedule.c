#include "api/stored_schedule.h"

#include <string.h>

#include "support/integer.h"
#include "tflite/ops.h"
#include "tosa/ops.h"

static void find_computed_table(Op *op, void *found)
{
    if (tosa_code(op) == TOSA_GATHER && op_operand(op, 0)->op && !value_static(op_operand(op, 0)))
        *(bool *)found = true;
}

bool may_need_renumbering(const ScheduleFile *file, Op *module)
{
    if (!file || file->version != 1)
        return false;
    bool has_computed_table = false;
    op_walk(module, find_computed_table, &has_computed_table);
    return has_computed_table || op_attr(module, TFL_VERSION_ATTR);
}

/* Scores an entry against a layer. The alignment seeks the most matches first, and then those
 * whose numbers are nearest. */
static int64_t worth(const LayerEntry *entry, const LayerEntry *layer)
{
    if (strcmp(entry->name, layer->name) != 0 || strcmp(entry->shape, layer->shape) != 0)
        return 0;
    return (INT64_C(1) << 40) - abs64(entry->number - layer->number);
}

/* The table of a longest common subsequence: cell (e, l) is the most that the entries from e on
 * can be worth with the layers from l on. */
static int64_t *best_worths(Context *ctx, const ScheduleFile *stored, const ScheduleFile *record)
{
    const int64_t width = record->layers.count + 1;
    int64_t *best = heap_alloc(ctx, (size_t)((stored->layers.count + 1) * width), sizeof *best);
    for (int64_t e = stored->layers.count - 1; e >= 0; e--) {
        for (int64_t l = record->layers.count - 1; l >= 0; l--) {
            int64_t *cell = &best[e * width + l];
            const int64_t own = worth(&stored->layers.items[e], &record->layers.items[l]);
            *cell = max64(max64(cell[1], cell[width]), cell[width + 1] + own);
        }
    }
    return best;
}

const ScheduleFile *renumbered_schedule(Context *ctx, const ScheduleFile *stored,
                                        const ScheduleFile *record)
{
    ScheduleFile *file = COPY_ARRAY(ctx, ScheduleFile, stored, 1);
    file->layer_count = 0;
    memset(&file->layers, 0, sizeof file->layers);
    int64_t *best = best_worths(ctx, stored, record);
    const int64_t width = record->layers.count + 1;
    for (int64_t e = 0, l = 0; e < stored->layers.count; e++) {
        LayerEntry entry = stored->layers.items[e];
        const int64_t *row = best + e * width;
        if (row[l] == row[l + width]) {
            diag_note(ctx, entry.loc,
                      "the model no longer has this layer in this form, so it takes the default");
            continue;
        }
        while (row[l] != row[l + width + 1] + worth(&entry, &record->layers.items[l]))
            l++;
        entry.number = record->layers.items[l++].number;
        VEC_PUSH(ctx, &file->layers, entry);
    }
    heap_free(ctx, best);
    return file;
}
