/* An ONNX file with other files beside it. Reading one from outside its folder is a fault. */
#include <stdlib.h>
#include <string.h>

#include "support/file_system.h"
#include "support/text.h"
#include "test/fuzz/harness.h"

static const char *furnished_folder(void)
{
    static const char data[64] = "data";
    static const char pointer[] = "version https://git-lfs";
    const TempDir *scratch = scratch_folder();
    as_file("outside", data, sizeof data);
    if (!make_directory(temp_path(scratch, "model")) ||
        !make_directory(temp_path(scratch, "model/folder")) ||
        !make_link("../outside", temp_path(scratch, "model/out")) ||
        !make_link("..", temp_path(scratch, "model/up")) ||
        !make_link("data", temp_path(scratch, "model/link")) ||
        !make_link("loop", temp_path(scratch, "model/loop")))
        abort();
    as_file("model/data", data, sizeof data);
    as_file("model/empty", "", 0);
    as_file("model/pointer", pointer, strlen(pointer));
    return format_string(scratch->ctx, "%s/", real_path(scratch->ctx, temp_path(scratch, "model")));
}

void fuzz(tosa2c_context *context, const char *bytes, size_t size)
{
    static const char *folder;
    if (!folder)
        folder = furnished_folder();
    tosa2c_model *model;
    const char *const *paths;
    succeeded(tosa2c_load_file(context, as_file("model/onnx", bytes, size), &model));
    if (!succeeded(tosa2c_list_sources(context, &paths)))
        abort();
    for (; *paths; paths++)
        if (!has_prefix(*paths, folder))
            abort();
}
