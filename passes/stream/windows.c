/* The arguments that --stream names. */
#include <inttypes.h>
#include <string.h>

#include "ir/builtin.h"
#include "ir/print.h"
#include "loops/port_quant.h"
#include "passes/entry/entry.h"
#include "passes/entry/ports.h"
#include "passes/stream/tracks.h"
#include "support/text.h"

static bool is_state(Context *ctx, const Op *func, int argument, const CodegenOptions *options)
{
    const StatePairs pairs =
        options->state ? parse_state_pairs(ctx, options->state) : (StatePairs){0};
    for (int i = 0; i < pairs.count; i++)
        if (port_index(func, ARGUMENTS, pairs.items[i].argument) == argument)
            return true;
    return false;
}

/* What --quant says of this argument, or NULL. That option numbers the inputs that are left after
 * --state. */
static const PortQuant *given_quant(Context *ctx, const Op *func, int argument,
                                    const CodegenOptions *options)
{
    int place = 0;
    for (int i = 0; i < argument; i++)
        place += !is_state(ctx, func, i, options);
    const char *name = func_argument_name(func, argument);
    const PortQuants quants =
        options->quant ? parse_port_quants(ctx, options->quant) : (PortQuants){0};
    for (int i = quants.count - 1; i >= 0; i--)
        if (strcmp(quants.items[i].port, format_string(ctx, "in%d", place)) == 0 ||
            (name && strcmp(quants.items[i].port, name) == 0))
            return &quants.items[i];
    return NULL;
}

/* The element that stands for a real zero in this argument. */
static Scalar zero_of(Context *ctx, const Op *func, const Value *argument,
                      const CodegenOptions *options)
{
    const PortQuant *given = given_quant(ctx, func, argument->index, options);
    const Attr *dicts = op_attr(func, "arg_attrs");
    const Attr *noted = dicts ? dict_get(dicts->items[argument->index], "tosa2c.zero_point") : NULL;
    const Quant *quant = argument->type->quant;
    if (elem_is_float(argument->type->elem))
        return (Scalar){.f = 0};
    if (given)
        return (Scalar){.i = given->zero_point};
    if (noted && noted->kind == ATTR_SCALAR)
        return noted->scalar;
    return (Scalar){.i = quant && !quant->per_axis ? quant->zero_point : 0};
}

static void add_window(Tracks *tracks, const Op *func, StreamedPort port,
                       const CodegenOptions *options)
{
    Context *ctx = tracks->ctx;
    const int index = port_index(func, ARGUMENTS, port.argument);
    if (index == NO_PORT)
        refuse_port(ctx, func, ARGUMENTS, "stream", port.argument);
    Value *argument = func->regions[0].arguments.items[index];
    const Type *type = argument->type;
    const char *described = describe_argument(ctx, func, index);
    if (track_of(tracks, argument) || is_state(ctx, func, index, options))
        diag_fatal(ctx, func->loc, "--stream: %s is %s already", described,
                   track_of(tracks, argument) ? "a window" : "state");
    if (!type_is_static(type) || port.axis < -type->rank || port.axis >= type->rank)
        diag_fatal(ctx, func->loc, "--stream: %s is %s, which has no axis %" PRId64, described,
                   type_string(ctx, type), port.axis);
    Track *track = add_track(tracks, argument, OF_WINDOWS);
    track->axis = (int)(port.axis < 0 ? port.axis + type->rank : port.axis);
    if (port.hop > track_rows(track))
        diag_fatal(ctx, func->loc,
                   "--stream: a hop of %" PRId64
                   " is longer than the window; %s is %s, with %" PRId64 " along axis %d",
                   port.hop, described, type_string(ctx, type), track_rows(track), track->axis);
    track->hop = port.hop;
    track->steady = (Span){0, track_rows(track)};
    track->at_rest = attr_splat(ctx, type, zero_of(ctx, func, argument, options));
    if (options->updatable_weights)
        track->at_rest = dense_sealed(ctx, track->at_rest, 0);
}

void add_windows(Tracks *tracks, const Op *func, const CodegenOptions *options)
{
    const StreamedPorts ports = parse_streamed_ports(tracks->ctx, options->stream);
    for (int i = 0; i < ports.count; i++)
        add_window(tracks, func, ports.items[i], options);
}
