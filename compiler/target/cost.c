#include "target/cost.h"

#include <math.h>

#include "support/integer.h"
#include "target/target.h"

/* The rows of a usual register tile, which share each weight that is loaded. */
enum { ROWS_PER_DECODING = 6 };

/* What a core with fast memory reads in one stream. A chain of sums that takes less holds it up. */
enum { STREAM_BYTES_PER_CYCLE = 8 };

/* A model that stores its weights narrow and widens them in the graph has put a price on bytes. At
 * this price, only weights that a run reads several hundred times are widened ahead of time. */
static const double compressed_byte_cycles = 4;

double op_cycles(const Target *target, double count)
{
    return target->costs->op * count;
}

double shuffled_load_cycles(const Target *target, int64_t stride, int64_t columns)
{
    const double lanes = target->lanes;
    double ops = lanes;
    if (stride <= MAX_SHORT_STRIDE)
        ops = 2 * (double)stride - 1;
    else if (columns >= MIN_SHARED_COLUMNS)
        ops = (1 + log2(lanes)) * sqrt(lanes / fmin((double)columns, lanes));
    return op_cycles(target, fmin(ops, lanes));
}

double lane_move_cycles(const Target *target, LaneMove move)
{
    /* A computed offset must first leave its lane. */
    static const double ops_per_lane[] = {
        [LOOK_UP_BYTES] = 0.5, [LOAD_APART] = 1, [STORE_APART] = 2, [GATHER] = 3};
    return op_cycles(target, ops_per_lane[move] * target->lanes);
}

double lookup_cycles(const Target *target)
{
    return op_cycles(target, 12);
}

double wide_product_cycles(const Target *target)
{
    return op_cycles(target, 6);
}

static double sum_latency(const Costs *costs, const Instruction *instruction, bool is_integer)
{
    const bool waits_for_add = is_integer && (!is_dot(instruction) || instruction->adds_apart);
    return waits_for_add ? costs->add_latency : costs->mac_latency;
}

double tile_step_cycles(const Target *target, const TileStep *step)
{
    const Costs *costs = target->costs;
    const Instruction *instruction = step->instruction;
    const double loads = (double)step->loads;
    double cycles = costs->op * ((double)(ceil_div(step->rows, instruction->m) * step->columns) *
                                     instruction->issues +
                                 (double)step->other_ops);
    if (costs->overlaps) {
        const bool is_far = step->panel_bytes > costs->caches[0].bytes * 3 / 4;
        cycles = fmax(cycles, sum_latency(costs, instruction, step->is_integer));
        cycles = fmax(cycles, costs->op * loads);
        cycles = fmax(cycles, is_far ? costs->far_load * (double)step->columns : 0);
    }
    if (costs->load_order == LOADS_ALTERNATE)
        return fmax(cycles + loads, 2 * fmax(cycles, loads));
    /* Operands that widen into several registers leave none for more loads. */
    if (costs->load_order == LOADS_TOGETHER)
        cycles += instruction->parts > 1 ? loads / 2 : 1;
    if (instruction->overlays_weights)
        cycles += costs->op * (double)step->rows;
    return cycles + loads * (costs->load + costs->op * instruction->parts);
}

double tile_edge_cycles(const Target *target, int64_t packed_stores)
{
    return op_cycles(target, 8 + 2 * (double)packed_stores);
}

double matrix_tile_cycles(const Target *target, int64_t blocks, int64_t vectors, double steps)
{
    const Costs *costs = target->costs;
    /* A lone sum waits for its own last step. */
    const double dots = (double)max64(blocks * vectors, 2);
    return steps * (dots * costs->matrix.dot + (double)(blocks + vectors) * costs->matrix.load) +
           (dots + 1) * costs->matrix.edge;
}

int64_t matrix_words(int64_t run)
{
    int64_t words = min64(run, MATRIX_SIDE);
    while (run % words)
        words--;
    return words;
}

static double fetch_cycles(const Costs *costs, double bytes, double working_set)
{
    for (int level = 1; level < CACHE_LEVELS; level++)
        if (working_set <= (double)costs->caches[level].bytes)
            return bytes / costs->caches[level].bytes_per_cycle;
    return bytes / costs->memory_bytes_per_cycle;
}

double weight_cycles(const Setting *setting, double bytes)
{
    return fetch_cycles(setting->target->costs, bytes, bytes + (double)setting->model_weight_bytes);
}

bool one_stream_is_fastest(const Setting *setting, const Instruction *instruction, bool is_integer,
                           int64_t step_bytes)
{
    const Costs *costs = setting->target->costs;
    return costs->overlaps && !target_has(setting->target, RUNS_IN_PARTS) &&
           setting->model_weight_bytes > costs->caches[CACHE_LEVELS - 1].bytes &&
           (double)step_bytes >=
               STREAM_BYTES_PER_CYCLE * sum_latency(costs, instruction, is_integer);
}

static double arithmetic_cycles(const Target *target, const Product *p)
{
    const Instruction *instruction = p->instruction;
    const double filled = (double)p->run / (double)round_up(p->run, instruction->k);
    const double rows = p->products / p->weights;
    const double columns = instruction->n ? instruction->n : target->lanes;
    const bool is_plain_integer = !is_dot(instruction) && p->is_integer;
    const double issues = instruction->issues * (is_plain_integer ? target->costs->integer_mac : 1);
    const double words = p->weights / filled / instruction->k;
    return op_cycles(target,
                     words * ceil(rows / instruction->m) / columns * issues +
                         words * ceil(rows / ROWS_PER_DECODING) / target->lanes * p->decoding_ops);
}

/* The tiler has yet to choose the rows, so this supposes that they fill half a block. */
static double matrix_cycles(const Target *target, const Product *p)
{
    if (p->instruction != target->matrix_dot || p->filters < MATRIX_SIDE)
        return INFINITY;
    const int64_t run = ceil_div(p->run, p->instruction->k);
    const double runs = p->weights / p->filters / (double)p->run;
    const double tiles =
        ceil(p->filters / MATRIX_ROW) * ceil(p->products / p->weights / MATRIX_SIDE);
    return tiles * matrix_tile_cycles(target, MATRIX_BLOCKS, MATRIX_BLOCKS,
                                      runs * (double)ceil_div(run, matrix_words(run)));
}

static double price_of_bytes(const Setting *setting, const Product *product)
{
    const double added = product->weights * product->weight_bytes - product->least_bytes;
    if (added <= 0)
        return 0;
    if (setting->keeps_weights_narrow)
        return INFINITY;
    return added * fmax(setting->target->costs->weight_byte,
                        product->is_compressed ? compressed_byte_cycles : 0);
}

/* Weights stream in from the nearest level that holds them all, mostly behind the arithmetic. */
double product_cycles(const Setting *setting, const Product *product)
{
    const Costs *costs = setting->target->costs;
    const double padding =
        (double)round_up(product->run, product->instruction->k) / (double)product->run;
    const double bytes = product->weights * product->weight_bytes * padding;
    const double computing =
        fmin(arithmetic_cycles(setting->target, product), matrix_cycles(setting->target, product));
    const double fetching = weight_cycles(setting, bytes);
    return fmax(computing, fetching) + fmin(computing, fetching) / (costs->overlaps ? 3 : 1) +
           price_of_bytes(setting, product);
}

/* Two dozen instructions hide the time that a line takes from the second cache. A tensor has a
 * third of that cache, beside the tensors before and after it. */
int64_t bytes_that_keep_up(const Target *target, double cycles_per_byte)
{
    const Cache *caches = target->costs->caches;
    const bool hides_second_cache = cycles_per_byte * CACHE_LINE_BYTES >= op_cycles(target, 24);
    return hides_second_cache ? caches[1].bytes / 3 : caches[0].bytes;
}

bool is_worth_threads(const Target *target, double cycles)
{
    return cycles >= 10 * target->costs->threads;
}
