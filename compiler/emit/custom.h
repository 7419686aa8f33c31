/* Custom operators: functions that the user supplies, and that the model calls. */
#ifndef TOSA2C_EMIT_CUSTOM_H
#define TOSA2C_EMIT_CUSTOM_H

#include "emit/caller.h"

/* For the model's header. Prints nothing if the model has none. */
void declare_customs(Text *out, const Interface *interface);

void call_custom(Caller *caller, const Op *op, int depth);

#endif
