/* What every unit test program ends with. */
#ifndef TOSA2C_TEST_UNIT_SUITE_H
#define TOSA2C_TEST_UNIT_SUITE_H

#include <check.h>
#include <stdlib.h>

/* Returns the program's exit status. */
static inline int run_suite(const char *name, TCase *tests)
{
    Suite *suite = suite_create(name);
    tcase_set_timeout(tests, 120);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

#endif
