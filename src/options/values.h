/* Options' values. `base` is an ep_params, or the struct that a table of the command's describes.
 */
#ifndef EP_OPTIONS_VALUES_H
#define EP_OPTIONS_VALUES_H

#include "base/files.h"

enum {
    EP_MAX_THREADS = 1024
};

/* NULL if there is none. */
const ep_option *ep_option_named(const char *name);

/* A number, a flag or the place of a word among the values. `half` is 1 for a pair's second. */
double ep_option_number(const ep_option *option, const void *base, int half);

/* Whether it is at a default that stands for no value, as -1 does for the threshold. */
bool ep_option_is_off(const ep_option *option, const void *base);

/* Whether a field that a program has set by itself holds a value that the library takes. */
bool ep_option_is_valid(const ep_option *option, const void *base);

/* NULL sets the default. False if the text is not one of the option's values. */
bool ep_option_parse(const ep_option *option, const char *text, void *base);
ep_path ep_option_text(const ep_option *option, const void *base);

/* Reads numbers in the option's range, with `separator` between them. */
bool ep_option_parse_numbers(const ep_option *option, const char *text, char separator,
                             double *numbers, int count);

/* Gives EP_ERROR_ARGUMENT, and says what the option takes. */
ep_status ep_option_refuse(const ep_option *option, const char *text, ep_error *error);

#endif
