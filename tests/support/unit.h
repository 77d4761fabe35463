/* cmocka, with what it needs first. */
#ifndef EP_TESTS_UNIT_H
#define EP_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#endif
