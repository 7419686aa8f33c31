/* The registers that a line of a disassembly names. */
#include "execute/thumb.h"
#include "test/unit/suite.h"

#define SINGLES(bits) ((RegisterSet)(bits) << CORE_REGISTERS)

static const struct {
    const char *line;
    RegisterSet named;
} lists[] = {
    {"10:\tb5f0      \tpush\t{r4-r7, lr}", 0x40f0},
    {"10:\ted2d 8b04 \tvpush\t{d1-d2}", SINGLES(0x3c)},
    {"10:\ted2d 8b04 \tvpush\t{d2-d1}", SINGLES(0x3c)},
    {"10:\ted2d 8b04 \tvpush\t{s1-d0}", SINGLES(0x3)},
    {"10:\ted2d 8b04 \tvpush\t{d15-d16}", SINGLES(0xc0000000)},
};

START_TEST(a_range_names_only_registers_that_exist)
{
    ThumbInstruction instruction;
    ck_assert(read_thumb_instruction(lists[_i].line, &instruction));
    ck_assert_uint_eq(instruction.named, lists[_i].named);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("thumb");
    tcase_add_loop_test(tests, a_range_names_only_registers_that_exist, 0, COUNT_OF(lists));
    return run_suite("thumb", tests);
}
