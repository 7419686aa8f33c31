/* For entry points that differ only in their shapes: a table from which the caller picks one. */
#ifndef TOSA2C_EMIT_SHAPE_TABLE_H
#define TOSA2C_EMIT_SHAPE_TABLE_H

#include "emit/interface.h"

void declare_shape_tables(Text *out, const Interface *interface);
void define_shape_tables(Text *out, const Interface *interface);

#endif
