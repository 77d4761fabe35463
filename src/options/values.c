#include "options/values.h"

#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FIELD(type, option, base) ((type *)((char *)(base) + (option)->offset))

static const char NUMBERED_DEVICE[] = "opencl:";

static bool is_text(const ep_option *option)
{
    return option->kind == EP_OPTION_PATH || option->kind == EP_OPTION_WORD;
}

static int count_numbers(const ep_option *option)
{
    return is_text(option) ? 0 : option->kind == EP_OPTION_PAIR ? 2 : 1;
}

double ep_option_number(const ep_option *option, const void *base, int half)
{
    switch (option->kind) {
    case EP_OPTION_FLAG:
        return *FIELD(bool, option, base);
    case EP_OPTION_REAL:
    case EP_OPTION_PAIR:
        return FIELD(double, option, base)[half];
    case EP_OPTION_MEBIBYTES:
        return (double)*FIELD(uint64_t, option, base) / EP_MIB;
    default:
        return *FIELD(int, option, base);
    }
}

static void set_number(const ep_option *option, void *base, int half, double number)
{
    if (option->kind == EP_OPTION_FLAG)
        *FIELD(bool, option, base) = number != 0;
    else if (option->kind == EP_OPTION_REAL || option->kind == EP_OPTION_PAIR)
        FIELD(double, option, base)[half] = number;
    else if (option->kind == EP_OPTION_MEBIBYTES)
        *FIELD(uint64_t, option, base) = (uint64_t)number << 20;
    else
        *FIELD(int, option, base) = (int)number;
}

static bool is_in_range(const ep_option *option, double number)
{
    return number >= option->lowest && number <= option->highest &&
           (!option->is_odd || fmod(number, 2) == 1);
}

/* The word at a place among the values, which ends at a bar or with the string; or NULL. */
static const char *word_at(const ep_option *option, int place)
{
    const char *word = option->values;
    for (; place > 0 && strchr(word, '|'); place--)
        word = strchr(word, '|') + 1;
    return place == 0 ? word : place == 1 ? option->further_word : NULL;
}

bool ep_option_is_off(const ep_option *option, const void *base)
{
    if (is_text(option))
        return !*FIELD(const char *, option, base);
    const double number = ep_option_number(option, base, 0);
    return option->kind == EP_OPTION_FLAG ? number == 0 : number < option->lowest;
}

static bool is_window(ep_window window)
{
    return window.kind == EP_WINDOW_FIXED
               ? window.low < window.high && isfinite(window.high - window.low)
               : (unsigned)window.kind <= EP_WINDOW_AUTO;
}

/* A program may also wait for ever, never pause for heat, and count its memory in bytes. */
bool ep_option_is_valid(const ep_option *option, const void *base)
{
    if (option->kind == EP_OPTION_WINDOW)
        return is_window(*FIELD(ep_window, option, base));
    for (int half = 0; half < count_numbers(option); half++) {
        const double number = ep_option_number(option, base, half);
        const bool is_free = option->scope != EP_SCOPE_FILTER && option->kind != EP_OPTION_INTEGER;
        if (option->kind == EP_OPTION_CHOICE ? !word_at(option, (int)number)
            : is_free                        ? isnan(number)
                      : number != option->initial && !is_in_range(option, number))
            return false;
    }
    return true;
}

/* With a point, whatever the program's locale. A real number may be a fraction, such as 1/256. */
static double read_number(const char *text, char **end, bool is_whole)
{
    if (is_whole)
        return (double)strtoll(text, end, 10);
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); /* glibc allocates nothing for it */
    double number = strtod_l(text, end, plain);
    if (*end != text && **end == '/')
        number /= strtod_l(*end + 1, end, plain);
    freelocale(plain);
    return number;
}

bool ep_option_parse_numbers(const ep_option *option, const char *text, char separator,
                             double *numbers, int count)
{
    const bool is_whole = option->kind != EP_OPTION_REAL && option->kind != EP_OPTION_PAIR;
    for (int i = 0; i < count; i++) {
        char *end;
        numbers[i] = read_number(text, &end, is_whole);
        if (end == text || *end != (i + 1 < count ? separator : '\0') || !isfinite(numbers[i]) ||
            !is_in_range(option, numbers[i]))
            return false;
        text = end + 1;
    }
    return true;
}

static bool find_word(const ep_option *option, const char *text, double *place)
{
    const char *word;
    for (int i = 0; (word = word_at(option, i)); i++) {
        *place = i;
        if (strcspn(word, "|") == strlen(text) && strncasecmp(word, text, strlen(text)) == 0)
            return true;
    }
    return false;
}

static bool parse_device(const ep_option *option, const char *text, ep_params *params)
{
    static const ep_option INDEX = {.kind = EP_OPTION_INTEGER, .highest = INT_MAX};
    double device = EP_DEVICE_OPENCL, index = -1;
    if (strncasecmp(text, NUMBERED_DEVICE, strlen(NUMBERED_DEVICE)) == 0
            ? !ep_option_parse_numbers(&INDEX, text + strcspn(text, ":") + 1, 0, &index, 1)
            : !find_word(option, text, &device))
        return false;
    params->device = (ep_device)device;
    params->device_index = (int)index;
    return true;
}

static bool parse_window(const char *text, ep_window *window)
{
    static const ep_option ENDS = {.kind = EP_OPTION_PAIR, .lowest = -1e300, .highest = 1e300};
    double ends[2];
    if (!text || strcasecmp(text, "auto") == 0)
        *window = (ep_window){text ? EP_WINDOW_AUTO : EP_WINDOW_NONE, 0, 0};
    else if (ep_option_parse_numbers(&ENDS, text, ',', ends, 2) && ends[0] < ends[1])
        *window = (ep_window){EP_WINDOW_FIXED, ends[0], ends[1]};
    else
        return false;
    return true;
}

static bool read_color(const char *text, double *number)
{
    text += *text == '#';
    *number = (double)strtol(text, NULL, 16);
    return strlen(text) == 6 && strspn(text, "0123456789abcdefABCDEF") == 6;
}

static bool read_values(const ep_option *option, const char *text, double numbers[2])
{
    static const ep_option TRUTH = {.values = "false|true"};
    if (option->kind == EP_OPTION_COLOR)
        return read_color(text, numbers);
    if (option->kind == EP_OPTION_FLAG || option->kind == EP_OPTION_CHOICE)
        return find_word(option->kind == EP_OPTION_FLAG ? &TRUTH : option, text, numbers);
    return *text && ep_option_parse_numbers(option, text, ',', numbers, count_numbers(option));
}

bool ep_option_parse(const ep_option *option, const char *text, void *base)
{
    double numbers[2] = {option->initial, option->initial};
    if (option->kind == EP_OPTION_DEVICE)
        return parse_device(option, text ? text : "auto", base);
    if (option->kind == EP_OPTION_WINDOW)
        return parse_window(text, FIELD(ep_window, option, base));
    if (text && !read_values(option, text, numbers))
        return false;
    if (is_text(option))
        *FIELD(const char *, option, base) = text;
    for (int half = 0; half < count_numbers(option); half++)
        set_number(option, base, half, numbers[half]);
    return true;
}

static ep_path window_text(ep_window window)
{
    return window.kind == EP_WINDOW_AUTO ? ep_path_of("auto")
                                         : ep_path_of("%.17g,%.17g", window.low, window.high);
}

ep_path ep_option_text(const ep_option *option, const void *base)
{
    if (is_text(option))
        return ep_path_of("%s",
                          ep_option_is_off(option, base) ? "" : *FIELD(const char *, option, base));
    const double number = ep_option_number(option, base, 0);
    if (option->kind == EP_OPTION_WINDOW)
        return window_text(*FIELD(ep_window, option, base));
    if (option->kind == EP_OPTION_COLOR)
        return ep_path_of("%06x", (unsigned)(int)number);
    if (option->kind == EP_OPTION_PAIR)
        return ep_path_of("%.15g,%.15g", number, ep_option_number(option, base, 1));
    if (option->kind == EP_OPTION_DEVICE && ((const ep_params *)base)->device_index >= 0 &&
        number == EP_DEVICE_OPENCL)
        return ep_path_of("%s%d", NUMBERED_DEVICE, ((const ep_params *)base)->device_index);
    if (option->kind != EP_OPTION_CHOICE && option->kind != EP_OPTION_DEVICE)
        return ep_path_of("%.15g", number);
    const char *word = word_at(option, (int)number);
    return ep_path_of("%.*s", (int)strcspn(word, "|"), word);
}

ep_status ep_option_refuse(const ep_option *option, const char *text, ep_error *error)
{
    return ep_fail(error, EP_ERROR_ARGUMENT, "%s cannot be \"%s\" (%s: %s)", option->name, text,
                   option->values ? option->values : "true|false", option->help);
}

const ep_option *ep_option_named(const char *name)
{
    for (const ep_option *option = ep_options(); option->name; option++)
        if (!strcmp(name, option->name) ||
            (option->other_name && !strcmp(name, option->other_name)))
            return option;
    return NULL;
}

void ep_params_init(ep_params *params)
{
    *params = (ep_params){0};
    for (const ep_option *option = ep_options(); option->name; option++)
        ep_option_parse(option, NULL, params);
}

ep_status ep_params_set(ep_params *params, const char *name, const char *text, ep_error *error)
{
    const ep_option *option = ep_option_named(name);
    if (!option)
        return ep_fail(error, EP_ERROR_ARGUMENT, "there is no option \"%s\"", name);
    return ep_option_parse(option, text, params) ? EP_OK : ep_option_refuse(option, text, error);
}
