#include "filter/marks.h"

#include "filter/view.h"

static size_t pitch_of(int width)
{
    return ep_divide_up((size_t)width, 64) + 1;
}

static size_t words_of(int width, int height)
{
    return pitch_of(width) * ((size_t)height + 2) + 1;
}

size_t ep_bitmap_row_bytes(int width)
{
    return pitch_of(width) * sizeof(uint64_t);
}

size_t ep_bitmap_bytes(int width, int height)
{
    return 2 * words_of(width, height) * sizeof(uint64_t);
}

size_t ep_marks_bytes(int width, int height)
{
    const size_t stack_bytes = words_of(width, height) * sizeof(uint32_t);
    return ep_round_up(ep_bitmap_bytes(width, height) + stack_bytes, EP_ROW_ALIGNMENT);
}

ep_marks ep_marks_in(void *block, int width, int height)
{
    const size_t pitch = pitch_of(width), words = words_of(width, height);
    uint64_t *weak = (uint64_t *)block + pitch + 1;
    return (ep_marks){pitch, words, weak, weak + words};
}
