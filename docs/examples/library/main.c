/* Uses libtosa2c: validates a model, interprets it on one input, and compiles it to C in memory.
 *
 *     cc main.c $(pkg-config --cflags --libs tosa2c) -o example
 *     ./example ../digits/model.mlir ../digits/inputs/7.npy
 */
#include <stdio.h>

#include <tosa2c/tosa2c.h>

static void print_diagnostic(const tosa2c_diagnostic *diagnostic, void *user)
{
    if (diagnostic->line)
        fprintf(user, "%s:%d: ", diagnostic->file, diagnostic->line);
    fprintf(user, "%s\n", diagnostic->message);
}

static tosa2c_status show_needs(const tosa2c_model *model)
{
    const tosa2c_needs *needs = NULL;
    const tosa2c_status status = tosa2c_query_needs(model, &needs);
    if (status)
        return status;
    printf("%zu ops need", needs->op_count);
    for (const char *const *name = needs->profiles; *name; name++)
        printf(" %s", *name);
    for (const char *const *name = needs->extensions; *name; name++)
        printf(" %s", *name);
    printf(" at level %s\n", needs->level);
    return TOSA2C_OK;
}

static tosa2c_status classify(tosa2c_context *context, const tosa2c_model *model, const char *path)
{
    const tosa2c_tensor *input = NULL;
    const tosa2c_results *results = NULL;
    tosa2c_status status = tosa2c_tensor_load(context, path, &input);
    if (!status)
        status = tosa2c_interpret(model, NULL, 1, &input, &results);
    if (status || !results->count)
        return status;
    const tosa2c_tensor *scores = results->tensors[0];
    size_t best = 0;
    for (size_t i = 1; i < scores->count; i++)
        if (tosa2c_tensor_at(scores, i) > tosa2c_tensor_at(scores, best))
            best = i;
    printf("class %zu scores highest\n", best);
    return TOSA2C_OK;
}

static tosa2c_status compile(tosa2c_context *context, const tosa2c_model *model)
{
    tosa2c_options *options = NULL;
    const tosa2c_code *code = NULL;
    tosa2c_status status = tosa2c_options_create(context, &options);
    if (!status)
        status = tosa2c_options_set(options, "name", "example");
    if (!status)
        status = tosa2c_compile(model, options, &code);
    for (size_t i = 0; !status && i < code->file_count; i++)
        printf("%s: %zu bytes\n", code->files[i]->name, code->files[i]->size);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s MODEL INPUT.npy\n", argv[0]);
        return 2;
    }
    tosa2c_context *context = tosa2c_context_create(print_diagnostic, stderr);
    if (!context)
        return 1;
    tosa2c_model *model = NULL;
    const bool failed = tosa2c_load_file(context, argv[1], &model) ||
                        tosa2c_validate(model, NULL) || show_needs(model) ||
                        classify(context, model, argv[2]) || compile(context, model);
    tosa2c_context_destroy(context); /* frees the model, the tensors and the code */
    return failed;
}
