/* Every truncation of a binary model is refused, and no change of one byte does worse. */
#include <string.h>

#include "import/import.h"
#include "ir/verify.h"
#include "support/file.h"
#include "test/unit/suite.h"

static const char *const paths[] = {
    TOSA2C_TEST_DIR "/import/Inputs/llvm19.mlirbc",
    TOSA2C_TEST_DIR "/import/Inputs/llvm22-v0.mlirbc",
    TOSA2C_TEST_DIR "/import/Inputs/llvm22-v6.mlirbc",
    TOSA2C_TEST_DIR "/import/Inputs/flatbuffer.tosa",
};

/* A flatbuffer may end in a string's zero byte and in padding, which no reader needs. */
enum { SHORTEST_PREFIX = 8, LONGEST_UNUSED_END = 4 };

static Context *file_context;
static Source *file;

static void read_file(Context *ctx, void *path)
{
    file = source_read(ctx, path);
}

static void open_file(int index)
{
    file_context = context_create(NULL, NULL);
    ck_assert(context_guard(file_context, read_file, (void *)paths[index]));
}

static void check_message(const Diagnostic *diagnostic, void *user)
{
    (void)user;
    ck_assert_ptr_nonnull(diagnostic->file);
    ck_assert_ptr_null(strstr(diagnostic->message, "internal error"));
}

static void load(Context *ctx, void *length)
{
    verify(ctx,
           import_module(ctx, source_from_bytes(ctx, "model", file->bytes, *(size_t *)length)));
}

static bool is_accepted(size_t length)
{
    Context *ctx = context_create(check_message, NULL);
    const bool accepted = context_guard(ctx, load, &length);
    context_destroy(ctx);
    return accepted;
}

START_TEST(truncations)
{
    open_file(_i);
    ck_assert(is_accepted(file->length));
    for (size_t length = SHORTEST_PREFIX; length < file->length - LONGEST_UNUSED_END; length++)
        ck_assert_msg(!is_accepted(length), "the first %zu bytes were accepted", length);
    context_destroy(file_context);
}
END_TEST

START_TEST(changed_bytes)
{
    static const char flips[] = {0x02, (char)0xFF};
    open_file(_i);
    size_t refusals = 0;
    for (size_t at = 0; at < file->length; at++) {
        for (int i = 0; i < COUNT_OF(flips); i++) {
            const char original = file->storage[at];
            file->storage[at] = (char)(original ^ flips[i]);
            refusals += !is_accepted(file->length);
            file->storage[at] = original;
        }
    }
    ck_assert_uint_gt(refusals, file->length / 2);
    context_destroy(file_context);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("damaged files");
    tcase_add_loop_test(tests, truncations, 0, COUNT_OF(paths));
    tcase_add_loop_test(tests, changed_bytes, 0, COUNT_OF(paths));
    return run_suite("import", tests);
}
