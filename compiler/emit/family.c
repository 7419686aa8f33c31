#include "emit/family.h"

/* With the buffers, this stays below the 127 parameters that C99 guarantees. */
enum { MAX_PARAMETERS = 48 };

/* Expressions are interned, so equal constants have equal pointers. */
static bool varies(const FunctionFamily *family, int place)
{
    for (int m = 1; m < family->members.count; m++)
        if (family->members.items[m].items[place] != family->members.items[0].items[place])
            return true;
    return false;
}

static bool always_agree(const FunctionFamily *family, int place, int other)
{
    for (int m = 0; m < family->members.count; m++)
        if (family->members.items[m].items[place] != family->members.items[m].items[other])
            return false;
    return true;
}

/* Past the limit a constant stays in the text, and the members that differ in it stay apart. */
static int parameter_for(Context *ctx, FunctionFamily *family, int place)
{
    if (!varies(family, place))
        return NOT_A_PARAMETER;
    for (int i = 0; i < family->places.count; i++)
        if (always_agree(family, place, family->places.items[i]))
            return i;
    if (family->places.count == MAX_PARAMETERS)
        return NOT_A_PARAMETER;
    VEC_PUSH(ctx, &family->places, place);
    return family->places.count - 1;
}

void family_settle(Context *ctx, FunctionFamily *family)
{
    if (family->parameter_of)
        return;
    const int count = family->members.items[0].count;
    family->parameter_of = NEW_ARRAY(ctx, int, count);
    for (int place = 0; place < count; place++)
        family->parameter_of[place] = parameter_for(ctx, family, place);
}
