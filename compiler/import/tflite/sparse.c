/* A sparse tensor is a tree with one level for each axis, then one for each axis of its blocks.
 * A level lists all its indices, or for each node above it those that are present. */

#include "import/tflite/tensor.h"
#include "ir/collector.h"

enum { SPARSITY_ORDER, SPARSITY_BLOCK_MAP, SPARSITY_LEVELS };
enum { LEVEL_FORMAT, LEVEL_DENSE_SIZE, LEVEL_SEGMENTS, LEVEL_INDICES = 4 };
enum { MAX_LEVELS = 2 * MAX_RANK };

typedef struct {
    int64_t extent, stride;
    bool is_sparse;
    Vector segments, indices;
} Level;

typedef struct {
    Table tensor;
    int level_count;
    Level levels[MAX_LEVELS];
    const Attr *values;
    int64_t values_read;
    void *data;
} Tree;

static void require(const Tree *tree, bool condition, const char *what)
{
    if (!condition)
        table_fail(tree->tensor, "%s is sparse, and its %s", tensor_label(tree->tensor), what);
}

/* A union of vectors of i32, u16 and u8. */
static Vector index_vector(const Tree *tree, Table level, int field)
{
    static const int sizes[] = {4, 2, 1};
    const int64_t tag = table_int(level, field, 1, 0);
    require(tree, tag >= 1 && tag <= COUNT_OF(sizes), "indices have no known type");
    return table_vector(table_child(level, field + 1), 0, sizes[tag - 1]);
}

static int64_t index_at(const Tree *tree, Vector vector, int64_t index)
{
    require(tree, index < vector.count, "segments do not match its indices");
    return vector_int(vector, (int)index) & ((INT64_C(1) << 8 * vector.item_size) - 1);
}

/* Fills `axes` with the tensor's axes, counted in blocks, and then with the axes of a block. */
static void split_axes(const Tree *tree, const Type *type, Table sparsity, Level *axes)
{
    const Vector order = table_vector(sparsity, SPARSITY_ORDER, sizeof(int32_t));
    const Vector block_map = table_vector(sparsity, SPARSITY_BLOCK_MAP, sizeof(int32_t));
    const Vector levels = table_vector(sparsity, SPARSITY_LEVELS, OFFSET_SIZE);
    require(tree,
            levels.count <= MAX_LEVELS && levels.count == order.count &&
                levels.count == type->rank + block_map.count,
            "levels do not match its rank");
    int64_t stride = 1;
    for (int d = type->rank - 1; d >= 0; stride *= type->dims[d--])
        axes[d] = (Level){.extent = type->dims[d], .stride = stride};
    for (int i = 0; i < levels.count; i++) {
        const int64_t axis = vector_int(order, i);
        require(tree, axis >= 0 && axis < levels.count, "order names no axis");
        if (axis < type->rank)
            continue;
        const int64_t whole = vector_int(block_map, (int)(axis - type->rank));
        const int64_t size = table_int(vector_table(levels, i), LEVEL_DENSE_SIZE, 4, 0);
        require(tree, whole >= 0 && whole < type->rank && size > 0 && !(axes[whole].extent % size),
                "blocks do not fit its shape");
        axes[axis] = (Level){.extent = size, .stride = axes[whole].stride};
        axes[whole].extent /= size;
        axes[whole].stride *= size;
    }
}

static void read_levels(Tree *tree, const Type *type)
{
    const Table sparsity = table_child(tree->tensor, TENSOR_SPARSITY);
    const Vector order = table_vector(sparsity, SPARSITY_ORDER, sizeof(int32_t));
    const Vector levels = table_vector(sparsity, SPARSITY_LEVELS, OFFSET_SIZE);
    Level axes[MAX_LEVELS] = {{0}};
    split_axes(tree, type, sparsity, axes);
    for (tree->level_count = 0; tree->level_count < levels.count; tree->level_count++) {
        const Table stored = vector_table(levels, tree->level_count);
        Level *axis = &axes[vector_int(order, tree->level_count)];
        Level *level = &tree->levels[tree->level_count];
        require(tree, axis->extent, "order names an axis twice");
        *level = *axis;
        axis->extent = 0;
        level->is_sparse = table_int(stored, LEVEL_FORMAT, 1, 0);
        if (level->is_sparse) {
            level->segments = index_vector(tree, stored, LEVEL_SEGMENTS);
            level->indices = index_vector(tree, stored, LEVEL_INDICES);
        }
    }
}

/* `node` is the index of the current node among those of the level above. */
static void fill(Tree *tree, int depth, int64_t node, int64_t offset)
{
    if (depth == tree->level_count) {
        require(tree, tree->values_read < tree->values->count, "buffer is too short");
        elem_store(tree->values->type->elem, tree->data, offset,
                   dense_at(tree->values, tree->values_read++));
        return;
    }
    const Level *level = &tree->levels[depth];
    if (!level->is_sparse) {
        for (int64_t i = 0; i < level->extent; i++)
            fill(tree, depth + 1, node * level->extent + i, offset + i * level->stride);
        return;
    }
    const int64_t end = index_at(tree, level->segments, node + 1);
    for (int64_t i = index_at(tree, level->segments, node); i < end; i++) {
        const int64_t index = index_at(tree, level->indices, i);
        require(tree, index < level->extent, "indices leave its shape");
        fill(tree, depth + 1, i, offset + index * level->stride);
    }
}

const Attr *densify(Table tensor, const Type *type, const Attr *values)
{
    Reader *reader = tensor.file->reader;
    Tree tree = {.tensor = tensor, .values = values};
    require(&tree, type_count(type), "shape is empty");
    reader_expand(reader, table_loc(tensor), (Expansion){.bytes = type_bytes(type)});
    read_levels(&tree, type);
    tree.data = arena_alloc(reader->ctx, (size_t)type_count(type), (size_t)elem_bytes(type->elem));
    fill(&tree, 0, 0, 0);
    /* The last byte of an i4 tensor may be half empty. */
    require(&tree, values->count - tree.values_read <= (type->elem == ELEM_I4),
            "buffer is too long");
    return attr_dense_collected(reader->ctx, type, tree.data);
}
