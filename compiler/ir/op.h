/* Ops, values and regions, in SSA form. A region is a single block. */
#ifndef TOSA2C_IR_OP_H
#define TOSA2C_IR_OP_H

#include "ir/attr.h"
#include "support/diagnostic.h"

/* The most ops that a file may hold, and that a function may hold once its calls are inlined. */
enum { MAX_OPS = 500000 };

typedef struct Op Op;
typedef struct Block Block;
typedef struct Value Value;
typedef struct Printer Printer;

/* Bits, so that a pass can name the families that must be gone before it runs. */
typedef enum {
    FAMILY_BUILTIN = 1 << 0,
    FAMILY_TOSA = 1 << 1,
    FAMILY_GENERIC = 1 << 2, /* the loop IR before it has loops */
    FAMILY_BUFFER = 1 << 3,  /* buffers, and the kernels that work on them */
    FAMILY_FOREIGN = 1 << 4, /* of a dialect that tosa2c does not know */
    FAMILY_TFLITE = 1 << 5,
    FAMILY_ONNX = 1 << 6
} Family;

typedef enum {
    TRAIT_PURE = 1 << 0, /* may be erased when unused, if the ops in its regions are pure too */
    TRAIT_CONSTANT = 1 << 1,
    TRAIT_TERMINATOR = 1 << 2,
    TRAIT_ISOLATED = 1 << 3, /* its regions capture no value */
    TRAIT_COMMUTATIVE = 1 << 4,
    TRAIT_ELEMENTWISE = 1 << 5
} Trait;

/* What all ops of one name share. */
typedef struct {
    const char *name;
    Family family;
    int code; /* in the family's own enumeration */
    unsigned traits;
    /* Reports what is wrong with the op itself; may be NULL. */
    void (*verify)(Context *ctx, const Op *op);
    /* Prints the custom form, from after the name; NULL for the generic form. */
    void (*print)(Printer *printer, const Op *op);
} OpDef;

typedef struct Use {
    Value *value;
    Op *user;
    struct Use *next, **link;
} Use;

struct Value {
    const Type *type;
    Op *op;       /* that defines it, or NULL for a block's argument */
    Block *block; /* whose argument it is, or NULL */
    Use *uses;
    int index;
    int number; /* scratch, for whichever pass or printer is running */
};

struct Block {
    Op *parent;
    Op *first, *last;
    VEC(Value *) arguments;
};

struct Op {
    const OpDef *def;
    Loc loc;
    Block *parent;
    Op *previous, *next;
    Use *operands;
    Value *results;
    Block *regions;
    int operand_count, result_count, region_count;
    int number;           /* scratch, for whichever pass is running */
    VEC(NamedAttr) attrs; /* sorted by name */
    /* Immutable data that only the op's family understands, such as a generic's body. */
    const void *properties;
};

/* Where new ops go: before `before`, or at the end of `block` if that is NULL. With no block they
 * stay detached. */
typedef struct {
    Context *ctx;
    Block *block;
    Op *before;
    Loc loc;
} Builder;

Builder builder_before(Context *ctx, Op *op);            /* and at its location */
Builder builder_after(Context *ctx, const Value *value); /* just after its definition */
Builder builder_at_end(Context *ctx, Block *block, Loc loc);

typedef VEC(Op *) OpList;

Op *op_create(const Builder *b, const OpDef *def, int operand_count, Value *const *operands,
              int result_count, const Type *const *result_types);
void op_add_regions(Context *ctx, Op *op, int count); /* once */
Value *block_add_argument(Context *ctx, Block *block, const Type *type);

/* Copies an op with its regions. `values` maps old values to new ones, and learns the new ones.
 * For an op that uses no value from outside it may be NULL, which is faster. */
Op *op_clone(const Builder *b, const Op *op, Map *values);

void op_move(const Builder *b, Op *op);
void region_take(Block *to, Block *from); /* all ops and arguments, into an empty block */

/* The results must be unused. The op stays readable, with no parent. */
void op_erase(Op *op);

/* Redirects the uses of each result, then erases the op. */
void op_replace(Op *op, Value *const *values);

static inline Value *op_operand(const Op *op, int index)
{
    return op->operands[index].value;
}

static inline const Type *op_operand_type(const Op *op, int index)
{
    return op->operands[index].value->type;
}

static inline int operand_index(const Use *use)
{
    return (int)(use - use->user->operands);
}

static inline Value *op_result(const Op *op)
{
    return &op->results[0];
}

static inline Op *op_parent(const Op *op)
{
    return op->parent ? op->parent->parent : NULL;
}

static inline bool op_has_trait(const Op *op, Trait trait)
{
    return op->def->traits & trait;
}

Value **op_operand_values(Context *ctx, const Op *op);
Value **op_result_values(Context *ctx, const Op *op);
const Type **op_result_types(Context *ctx, const Op *op);
void op_set_operand(Op *op, int index, Value *value);
void op_set_operands(Context *ctx, Op *op, int count, Value *const *values);
void op_append_operands(Context *ctx, Op *op, int count, Value *const *values);
void use_set(Use *use, Value *value);

const Attr *op_attr(const Op *op, const char *name);                         /* NULL if absent */
void op_set_attr(Context *ctx, Op *op, const char *name, const Attr *value); /* keeps `name` */
void op_remove_attr(Op *op, const char *name);
void op_copy_attrs(Context *ctx, Op *to, const Op *from);

/* An attribute that is absent, or of another kind, reads as 0, false or NULL. */
int64_t op_int(const Op *op, const char *name);
const int64_t *op_ints(const Op *op, const char *name);
const char *op_string(const Op *op, const char *name); /* a string, symbol or enum keyword */
bool op_string_is(const Op *op, const char *name, const char *expected);

void value_replace_uses(Value *value, Value *replacement);
bool value_has_one_use(const Value *value);
Block *value_block(const Value *value);

/* The elements of a value that a constant op defines, else NULL. */
const Attr *value_constant(const Value *value);

/* The same, but a sealed constant counts too. It is for a pass that only needs the value never
 * to change. */
const Attr *value_static(const Value *value);

bool op_is_pure(const Op *op);
bool op_is_dead(const Op *op);
void erase_dead_ops(Op *root);

/* Calls `visit` on every op below `root`, in order. The ops in a region come before the op that
 * holds it. `visit` may erase the op that it is given, and may insert ops before it. */
void op_walk(Op *root, void (*visit)(Op *op, void *user), void *user);

/* The first op that op_walk() would visit whose family is among `families`, or NULL. */
const Op *find_op_in_families(const Op *root, unsigned families);

/* The current op may be erased. */
#define FOR_EACH_OP(op, block)                                                                     \
    for (Op *op = (block)->first, *op##_next; op && (op##_next = op->next, true); op = op##_next)
#define FOR_EACH_USE(use, value) for (const Use *use = (value)->uses; use; use = use->next)

/* Both start the message with "'tosa.add' op ". */
void op_error(Context *ctx, const Op *op, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void op_fatal(Context *ctx, const Op *op, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
