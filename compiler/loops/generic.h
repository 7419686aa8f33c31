/* The one structured op.
 *
 *     for each point of the parallel axes:
 *         accumulators = init
 *         for each point of the reduction axes: accumulators = step
 *         each store writes its value                        ("finish")
 *
 * Loads and stores address a tensor by an affine offset into its row-major elements, so a reshape
 * costs nothing. A Generic is a description on the stack; generic_emit() makes an op of it. */
#ifndef TOSA2C_LOOPS_GENERIC_H
#define TOSA2C_LOOPS_GENERIC_H

#include "loops/expr.h"
#include "loops/ops.h"
#include "loops/plan.h"

typedef enum {
    MARK_SERIAL,
    MARK_BAND, /* its range is a parameter: threads and the steps of a group share it out */
    MARK_UNROLL,
    MARK_LANE,
    MARK_SHARED, /* its index is a parameter: all members of a group take it together */
    MARK_MATRIX  /* the rows or the words of the matrix unit; see analysis/matrix.h */
} Mark;

typedef struct {
    const char *name;
    int64_t extent;
    bool is_reduction;
    Mark mark; /* before scheduling: what a plan asks of the axis's innermost loop */
    /* Once scheduled, the axes are the loops, outermost first. Those that were split from one axis
     * share its `origin`; each advances it by `step`, and together they stop at `limit`. */
    int origin;
    int64_t step, limit;
} Axis;

typedef struct {
    const Expr *init, *step;
    /* A cheaper way to the finished f32 sum; either all accumulators have one or none has. If the
     * shortcuts of those marked `is_witness` are finite, all shortcuts are right and the steps are
     * skipped. */
    const Expr *shortcut;
    bool is_witness;
    /* If not 0, a bound on what the steps add to `init`. It is kept apart because a sealed `init`
     * has no range. */
    int64_t reach;
} Accumulator;

enum { NO_DESTINATION = -1 };

typedef struct {
    const Type *type;
    /* The input whose elements stay where nothing is stored. Without one, the stores cover the
     * result. After bufferization it is the buffer to write. */
    int destination;
} Result;

typedef struct {
    int result;
    const Affine *offset;
    const Expr *scatter; /* added to the offset; or NULL */
    const Expr *value;   /* one that the result's element type holds exactly */
    int depth;           /* if not 0, the value's 32 bits are this many elements, lowest first */
} Store;

static inline int store_width(const Store *store)
{
    return store->depth ? store->depth : 1;
}

/* Of a group's member; see group.h. Step s makes its rows from rate * s + lead up to
 * rate * (s + 1) + lead, and a thread whose first step is s starts at rate * s + trail. */
typedef struct {
    int64_t rate; /* 0 outside a group */
    int64_t lead, trail;
} Pace;

typedef struct {
    Context *ctx;
    const char *name;    /* for the kernel, such as "conv2d" */
    const char *sources; /* the ops that it stands for, such as "tosa.conv2d + tosa.rescale" */
    int layer;           /* numbers the model's layers from 1 once they are fused; else 0 */
    /* The checksum of its result under --self-test, or 0. It belongs to the value, so
     * generic_replace() hands it on. A shell may come to compute something else, and has none. */
    int64_t checksum;
    bool is_scheduled;
    bool is_threaded;
    bool needs_direct_sum; /* TOSA's local_bound: no fast convolution */
    ContractionPlan plan;
    Pace pace;
    VEC(Axis) axes;
    VEC(Value *) inputs;
    VEC(Accumulator) accumulators;
    VEC(Result) results;
    VEC(Store) stores;
} Generic;

Generic generic_start(Context *ctx, const char *name, const char *sources);

/* The `sources` of a generic that was fused from two. */
const char *joined_sources(Context *ctx, const char *first, const char *second);

/* Each adds an axis and gives its index. An extent of 1 adds none and gives 0. */
Affine parallel_axis(Generic *g, const char *name, int64_t extent);
Affine reduction_axis(Generic *g, const char *name, int64_t extent);
Affine generic_add_axis(Generic *g, Axis axis);

/* Both give the slot of an input. If it is none yet, the first gives -1 and the second adds it. */
int generic_slot(const Generic *g, const Value *value);
int generic_input(Generic *g, Value *value);
Range generic_range(const Generic *g, const Affine *affine);

const Expr *expr_index(const Generic *g, Affine index); /* an i32 */

/* Has the compute type of the tensor's elements. Loads from splats are constants. */
const Expr *expr_load(Generic *g, Value *tensor, Affine offset);

/* At an offset that is partly computed. The caller sees to it that the sum is in range. */
const Expr *expr_gather(Generic *g, Value *tensor, Affine offset, const Expr *more);

/* With the range and depth of `like`, where that is not NULL. */
const Expr *expr_load_like(Generic *g, Value *tensor, Affine offset, const Expr *more,
                           const Expr *like);

/* `inside` where 0 <= index < extent, and `fill` elsewhere. Loads in `inside` need only be in range
 * where it is chosen. */
const Expr *expr_within(const Generic *g, Affine index, int64_t extent, const Expr *inside,
                        const Expr *fill);

/* Gives the accumulator's value: the running one in a step, the final one in a store. All steps see
 * the values from before the step. */
const Expr *generic_accumulator(Generic *g, const Expr *init);
void generic_step(Generic *g, const Expr *accumulator, const Expr *step);

int generic_result(Generic *g, const Type *type);
int generic_update(Generic *g, Value *destination);
void generic_store(Generic *g, int result, Affine offset, const Expr *value);
void generic_scatter(Generic *g, int result, Affine offset, const Expr *more, const Expr *value);

Op *generic_emit(const Builder *b, const Generic *g);

/* The description of an op. Its inputs and expressions may be changed; its axes are shared. */
Generic generic_of(Context *ctx, const Op *op);
Generic generic_unshared(const Generic *g); /* a copy that may be changed likewise */

/* For reading only; its `inputs` are the op's operands. */
static inline const Generic *generic_properties(const Op *op)
{
    return loop_code(op) == LOOP_GENERIC ? op->properties : NULL;
}

/* Whether there is a generic, and neither a schedule nor a group has fixed its axes yet. */
static inline bool generic_is_open(const Generic *g)
{
    return g && !g->is_scheduled && !g->pace.rate;
}

/* Whether the input is the destination of a result. */
bool generic_updates(const Generic *g, int slot);

/* Emits `g` in the place of `op`. */
Op *generic_replace(Op *op, const Generic *g);

/* A generic that copies a tensor. */
Generic generic_copy(Context *ctx, Value *source);

/* The product of the extents of some axes. */
int64_t generic_points(const Generic *g, AxisSet axes);
AxisSet generic_all_axes(const Generic *g);
AxisSet generic_parallel_axes(const Generic *g);
AxisSet generic_reduction_axes(const Generic *g);
int generic_marked_axis(const Generic *g, Mark mark); /* the first, or NO_AXIS */

/* Every node of the body, arguments first. */
ExprList generic_nodes(const Generic *g);
int generic_size(const Generic *g); /* their number */
InputSet generic_loaded_inputs(const Generic *g);
unsigned generic_flags(const Generic *g);
void generic_rewrite(Generic *g, Rewriter *rewriter);
void generic_rewrite_finish(Generic *g, Rewriter *rewriter); /* only the stores */

static inline bool generic_has_shortcuts(const Generic *g)
{
    return g->accumulators.count && g->accumulators.items[0].shortcut;
}

/* Whether a step combines its accumulator, the first argument, with a term in a way that allows any
 * order. */
bool is_reorderable_step(const Expr *step);

/* Whether the finish is as long as an exponential, and so is better not repeated for each sum of a
 * tile. */
bool has_long_finish(const Generic *g);

#endif
