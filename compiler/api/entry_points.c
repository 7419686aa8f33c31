#include "api/entry_points.h"

#include <string.h>

#include "api/compile.h"
#include "emit/quantization.h"
#include "ir/builtin.h"
#include "ir/complete.h"
#include "passes/entry/entry.h"
#include "passes/entry/link.h"
#include "passes/entry/shapes.h"
#include "support/path.h"

/* One entry point to make: a function of a file, with one choice of shapes. */
typedef struct {
    const tosa2c_model *model;
    const char *function, *shapes; /* for bind-entry; either may be NULL */
    const char *name, *shapes_of;
    int scope; /* shared by all shapes of one function */
} Request;

typedef VEC(Request) Requests;

static const char *joined(Context *ctx, const char *first, const char *second)
{
    return format_string(ctx, "%s%s%s", first, *first && *second ? "_" : "", second);
}

static const char *folder_name(Context *ctx, const char *path)
{
    return base_name(path) == path ? "" : base_name(folder_of(ctx, path));
}

/* A file is labelled by its stem, or by its folder if another file has the same stem. */
static const char *file_label(Context *ctx, const tosa2c_model *whole, int index)
{
    const char *path = whole->parts.items[index]->name;
    const char *stem = file_stem(ctx, path);
    for (int i = 0; i < whole->parts.count; i++)
        if (i != index && *folder_name(ctx, path) &&
            strcmp(file_stem(ctx, whole->parts.items[i]->name), stem) == 0)
            return folder_name(ctx, path);
    return stem;
}

static void refuse_repeated_shapes(Context *ctx, const ShapeChoices *choices)
{
    for (int i = 0; i < choices->count; i++)
        for (int earlier = 0; earlier < i; earlier++)
            if (strcmp(choices->items[earlier].bindings, choices->items[i].bindings) == 0)
                diag_fatal(ctx, NO_LOC, "--shape lists '%s' twice", choices->items[i].name);
}

static void add_requests(Requests *requests, const tosa2c_model *model, const char *label,
                         const tosa2c_options *options)
{
    Context *ctx = model->context->ctx;
    const Words functions =
        requested_entries(ctx, model_module(model), option_value(options, "entry"));
    const ShapeChoices choices = shape_choices(ctx, option_value(options, "shape"));
    refuse_repeated_shapes(ctx, &choices);
    for (int f = 0; f < functions.count; f++) {
        const char *function = functions.items[f];
        const char *stem = joined(ctx, label, functions.count > 1 ? function : "");
        const int scope = requests->count;
        for (int s = 0; s < choices.count; s++)
            VEC_PUSH(ctx, requests,
                     (Request){model, function, choices.items[s].bindings,
                               joined(ctx, stem, choices.items[s].name),
                               choices.count > 1 ? stem : NULL, scope});
    }
}

static Requests requests_of(const tosa2c_model *model, const tosa2c_options *options)
{
    Context *ctx = model->context->ctx;
    Requests requests = {0};
    if (!model->parts.count)
        add_requests(&requests, model, "", options);
    for (int i = 0; i < model->parts.count; i++)
        add_requests(&requests, model->parts.items[i], file_label(ctx, model, i), options);
    return requests;
}

static Op *isolated(const Request *request, const tosa2c_options *options)
{
    Pipeline pipeline = {.ctx = request->model->context->ctx};
    Op *source = model_module(request->model);
    require_complete(pipeline.ctx, source);
    refuse_internals(pipeline.ctx, source, options);
    if (is_linked(source))
        diag_fatal(pipeline.ctx, source->loc,
                   "this model holds several entry points; compile it alone");
    pipeline_append(&pipeline, "bind-entry");
    pipeline_set_option(&pipeline, "entry", request->function);
    pipeline_set_option(&pipeline, "shape", request->shapes);
    pipeline_set_option(&pipeline, "stop-at", option_value(options, "stop-at"));
    pipeline_append(&pipeline, format_string(pipeline.ctx, "isolate{scope=%d}", request->scope));
    Op *module = op_clone(&(Builder){.ctx = pipeline.ctx}, source, NULL);
    const ManagerOptions manager = manager_options(request->model->context, options, NULL);
    pipeline_run(&pipeline, module, &manager);
    return module;
}

/* One module with all the entry points; NULL if there is only one. */
static Op *linked_module(const tosa2c_model *model, const tosa2c_options *options)
{
    Context *ctx = model->context->ctx;
    if (!model->parts.count && is_linked(model_module(model))) {
        refuse_internals(ctx, model->module, options);
        if (asks_for_entry_binding(options))
            diag_fatal(
                ctx, model->module->loc,
                "this model's entry points are fixed; leave out --entry, --shape and --stop-at");
        return op_clone(&(Builder){.ctx = ctx}, model->module, NULL);
    }
    const Requests requests = requests_of(model, options);
    if (requests.count == 1)
        return NULL;
    LinkPart *parts = NEW_ARRAY(ctx, LinkPart, requests.count);
    for (int i = 0; i < requests.count; i++) {
        const Request *request = &requests.items[i];
        parts[i] = (LinkPart){isolated(request, options), request->name, request->shapes_of};
    }
    return link_entries(ctx, requests.count, parts);
}

static void choose(Context *ctx, Op *module, const char *name)
{
    bool is_there = false;
    FOR_EACH_OP (op, &module->regions[0])
        is_there |= builtin_code(op) == BUILTIN_FUNC && op_string_is(op, "sym_name", name);
    if (!is_there)
        diag_fatal(ctx, NO_LOC, "--entry-point: there is no '%s'; the model has: %s", name,
                   list_entry_points(ctx, module));
    op_set_attr(ctx, module, CHOSEN_ENTRY_ATTR, attr_string(ctx, name));
}

const tosa2c_model *linked_model(const tosa2c_model *model, const tosa2c_options *options)
{
    Context *ctx = model->context->ctx;
    const char *wanted = option_value(options, "entry-point");
    Op *module = linked_module(model, options);
    if (!module && wanted)
        diag_fatal(ctx, NO_LOC,
                   "--entry-point chooses among several, but there is one; --entry names a "
                   "function of the model");
    if (!module)
        return model;
    if (wanted)
        choose(ctx, module, wanted);
    const tosa2c_model linked = {model->context, model->name, module,
                                 .collector = model->collector};
    return COPY_ARRAY(ctx, tosa2c_model, &linked, 1);
}

const tosa2c_model *called_model(const tosa2c_model *model, const tosa2c_options *options,
                                 size_t count, const tosa2c_tensor *const *inputs, int calls)
{
    Context *ctx = model->context->ctx;
    model = linked_model(model, options);
    if (!is_linked(model->module) || option_value(options, "entry-point") || !count)
        return model;
    const OpList entries = entry_points(ctx, op_parent(entry_as_called(model, options)));
    const Op *fitting = NULL;
    int fit_count = 0;
    for (int i = 0; i < entries.count; i++) {
        if (inputs_fit(ctx, entries.items[i], count, inputs, calls)) {
            fitting = entries.items[i];
            fit_count++;
        }
    }
    if (fit_count != 1)
        diag_fatal(ctx, NO_LOC, "the inputs fit %s; choose one with --entry-point: %s",
                   fit_count ? "several entry points" : "no entry point",
                   list_entry_points(ctx, model->module));
    choose(ctx, model->module, op_string(fitting, "sym_name"));
    return model;
}

static const tosa2c_entry *public_entry(Context *ctx, const EntryPoint *entry)
{
    const Type *signature = entry_signature(ctx, entry->funcs[0]);
    const PortQuant *quants = port_quants(entry);
    const tosa2c_port **ports = NEW_ARRAY(ctx, const tosa2c_port *, entry->ports.count);
    for (int i = 0; i < entry->ports.count; i++) {
        const Port *port = &entry->ports.items[i];
        const Type *type =
            port->is_input ? signature->inputs[i] : signature->results[i - signature->input_count];
        const tosa2c_port made = {port->model_name ? port->model_name : port->place,
                                  elem_name(type->elem),
                                  type->rank,
                                  type->dims,
                                  quants[i].scale,
                                  quants[i].zero_point};
        ports[i] = COPY_ARRAY(ctx, tosa2c_port, &made, 1);
    }
    const tosa2c_entry made = {entry->name,
                               format_string(ctx, "%s_run", entry->prefix),
                               (size_t)signature->input_count,
                               (size_t)signature->result_count,
                               ports,
                               ports + signature->input_count};
    return COPY_ARRAY(ctx, tosa2c_entry, &made, 1);
}

const tosa2c_entry *const *public_entries(Context *ctx, const Interface *interface)
{
    const tosa2c_entry **entries = NEW_ARRAY(ctx, const tosa2c_entry *, interface->entries.count);
    for (int i = 0; i < interface->entries.count; i++)
        entries[i] = public_entry(ctx, &interface->entries.items[i]);
    return entries;
}
