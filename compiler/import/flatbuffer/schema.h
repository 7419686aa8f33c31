/* What the tables of TOSA's schema 1.0, and of the 1.1 drafts that extend it, mean. */
#ifndef TOSA2C_IMPORT_FLATBUFFER_SCHEMA_H
#define TOSA2C_IMPORT_FLATBUFFER_SCHEMA_H

#include "import/flatbuffer/table.h"
#include "tosa/ops.h"

enum { GRAPH_VERSION, GRAPH_REGIONS };
enum { REGION_NAME, REGION_BLOCKS };
enum { BLOCK_NAME, BLOCK_OPERATORS, BLOCK_TENSORS, BLOCK_INPUTS, BLOCK_OUTPUTS, BLOCK_SHAPES };
enum {
    OPERATOR_CODE,
    OPERATOR_ATTRIBUTE_TAG,
    OPERATOR_ATTRIBUTE,
    OPERATOR_INPUTS,
    OPERATOR_OUTPUTS,
    OPERATOR_LOCATION
};
enum {
    TENSOR_NAME,
    TENSOR_SHAPE,
    TENSOR_TYPE,
    TENSOR_DATA,
    TENSOR_IS_VARIABLE,
    TENSOR_IS_UNRANKED,
    TENSOR_VARIABLE_NAME,
    TENSOR_DATA_OFFSET,
    TENSOR_DATA_SIZE,
    TENSOR_SCALE_TYPE
};
enum { SHAPE_NAME, SHAPE_RANK, SHAPE_DATA };

/* As Arm's tools print it, such as "1.1.0d". Refuses any but 1.x. */
const char *schema_version(Table graph);

const Type *schema_tensor_type(Table tensor);
const Type *schema_shape_type(Table shape);

/* The elements of a tensor or a shape of that type, or NULL if it has none. */
const Attr *schema_data(Table table, const Type *type, bool is_shape_table);

/* Refuses an operator of another schema. */
TosaCode schema_op_code(Table operator_table);
void schema_add_attrs(Op *op, Table operator_table);

/* The first name in the operator's MLIR location; NULL if it has none. */
const char *schema_layer(Table operator_table);

#endif
