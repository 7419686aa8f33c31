/* The statements by which the matrix unit makes a tile's sums. */
#ifndef TOSA2C_PASSES_CODEGEN_MATRIX_SUMS_H
#define TOSA2C_PASSES_CODEGEN_MATRIX_SUMS_H

#include "loops/analysis/matrix.h"
#include "loops/kernel.h"
#include "passes/codegen/prefetch.h"

/* One tile of a nest. */
typedef struct {
    const Generic *g;
    const Target *target;
    MatrixTile axes;
    const Site *site;
    const int64_t *spans; /* of each original axis */
    const Lookahead *lookahead;
} MatrixSite;

/* Whether the generic, with its weights as they lie now, is a tile of the matrix unit. */
bool uses_matrix_unit(const Generic *g, const Target *target, MatrixTile *axes);

/* Adds a STMT_MATRIX, to whose body the finish is still to be added. */
Stmt *add_matrix(const MatrixSite *m, int variable, const int *loop_variables, StmtList *out);

int64_t matrix_block_count(const MatrixSite *m);

/* A vector of one block's sums, at an offset that goes by the rows and the vectors. */
const Expr *matrix_block_sums(const MatrixSite *m, const Stmt *matrix, int64_t block);

#endif
