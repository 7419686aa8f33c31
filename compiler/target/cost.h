/* The one cost model. A pass counts what a choice would execute and keep; this says what that
 * costs, in cycles, from the numbers in target.c. */
#ifndef TOSA2C_TARGET_COST_H
#define TOSA2C_TARGET_COST_H

#include "target/instruction.h"

typedef struct {
    int64_t bytes; /* 0 if there is no such cache */
    double bytes_per_cycle;
} Cache;

enum { CACHE_LEVELS = 3, CACHE_LINE_BYTES = 64 };

/* Where a core that runs in order wants its loads. */
typedef enum {
    LOADS_ANYWHERE,
    LOADS_TOGETHER, /* the first of a run takes a cycle more */
    LOADS_ALTERNATE /* a vector's takes two cycles, and overlaps only with other work */
} LoadOrder;

typedef struct {
    double op;          /* a simple instruction, when none waits for another */
    double mac_latency; /* from one step of a sum to the next */
    double add_latency;
    double load;     /* what one adds to the arithmetic around it */
    double far_load; /* of a vector from the second cache */
    double loop;     /* a loop's own instructions, for each trip */
    /* Whether loads, arithmetic and a loop's own instructions run side by side. If not, a reduction
     * may be unrolled until a trip takes `longest_trip`. */
    bool overlaps;
    double longest_trip;
    LoadOrder load_order;
    int load_reach;     /* if not 0, how many bytes from its pointer the operand of a dot may lie */
    double integer_mac; /* a plain multiply-add of integers, in simple instructions */
    double f16_decode;  /* likewise */
    double tile_copy;   /* the share of a nest's time that one more copy of its tile must save */
    double threads;     /* to start and join them */

    /* Of a matrix unit, for one block by one vector, however few rows and words it has. */
    struct {
        double dot, load;
        double edge; /* to clear its sums, and to wait for them in memory */
    } matrix;

    Cache caches[CACHE_LEVELS];
    double memory_bytes_per_cycle;
    /* What a run must gain for each byte that widening or transforming adds to the weights. */
    double weight_byte;
} Costs;

double op_cycles(const Target *target, double count);

/* The cycles of loading a vector whose elements lie `stride` apart, where `columns` neighbouring
 * vectors are loaded too. */
enum { MAX_SHORT_STRIDE = 4, MIN_SHARED_COLUMNS = 4 };
double shuffled_load_cycles(const Target *target, int64_t stride, int64_t columns);

/* The cycles of moving a vector's lanes one by one. */
typedef enum { LOOK_UP_BYTES, LOAD_APART, STORE_APART, GATHER } LaneMove;
double lane_move_cycles(const Target *target, LaneMove move);

/* The cycles of a table lookup, and of a 64-bit product as in a rescale; for a whole vector if the
 * target has any. */
double lookup_cycles(const Target *target);
double wide_product_cycles(const Target *target);

/* One step of a register tile's reduction. */
typedef struct {
    const Instruction *instruction;
    bool is_integer;
    int64_t rows, columns; /* the second in instructions */
    int64_t loads;
    int64_t other_ops;   /* such as the decoding of weights */
    int64_t panel_bytes; /* of the columns' operand, over all steps */
} TileStep;

double tile_step_cycles(const Target *target, const TileStep *step);

/* The cycles of entering a tile, and of narrowing and storing its results. */
double tile_edge_cycles(const Target *target, int64_t packed_stores);

/* The cycles of a whole tile's sums in the matrix unit. */
double matrix_tile_cycles(const Target *target, int64_t blocks, int64_t vectors, double steps);

/* How many of a run's words each step of the matrix unit takes. All its steps are alike. */
int64_t matrix_words(int64_t run);

/* Where a layer runs. */
typedef struct {
    const Target *target;
    int64_t model_weight_bytes; /* of all layers, which share the caches */
    bool keeps_weights_narrow;  /* whatever that costs */
} Setting;

/* A contraction as one instruction would do it. */
typedef struct {
    const Instruction *instruction;
    bool is_integer;
    double products, weights;
    double filters;      /* that share the other operand; 0 if they do not */
    int64_t run;         /* of neighbouring products that one instruction may take */
    double weight_bytes; /* of each, as the kernel reads it */
    double decoding_ops; /* for each vector of weights that it loads */
    double least_bytes;  /* of all weights, at the width that the model gave them */
    bool is_compressed;  /* the model keeps them narrower than it computes */
} Product;

/* Includes a price for the bytes that it adds to the weights, which is infinite where they must not
 * grow. */
double product_cycles(const Setting *setting, const Product *product);

/* The cycles of bringing so many bytes of the model's weights to the core. */
double weight_cycles(const Setting *setting, double bytes);

/* Whether a single chain of sums, which takes so many bytes of weights in each step, keeps up with
 * the memory. */
bool one_stream_is_fastest(const Setting *setting, const Instruction *instruction, bool is_integer,
                           int64_t step_bytes);

/* The largest tensor that a reader of this pace gets from the caches without waiting. */
int64_t bytes_that_keep_up(const Target *target, double cycles_per_byte);

bool is_worth_threads(const Target *target, double cycles);

#endif
