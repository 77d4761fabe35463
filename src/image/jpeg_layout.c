#include "image/jpeg_layout.h"

#include "image/image.h"

#include <ctype.h>
#include <string.h>

enum {
    MARKER_SOF0 = 0xc0,
    MARKER_SOF2 = 0xc2,
    MARKER_SOF9 = 0xc9, /* it and the next have arithmetic coding */
    MARKER_APP1 = 0xe1,
    MARKER_APP2 = 0xe2,
    MAX_STRAY_BYTES = 32,
    MAX_BYTES_BETWEEN_FRAMES = 1 << 20, /* V4L2 pads a frame to the size of its buffer */
};

static bool seek(FILE *file, long place)
{
    return fseek(file, place, SEEK_SET) == 0;
}

/* Reads up to and with the next marker, and gives its code or EOF. */
static int read_marker(FILE *file)
{
    for (int previous = 0, c; (c = getc_unlocked(file)) != EOF; previous = c)
        if (previous == 0xff && c != 0 && c != 0xff)
            return c;
    return EOF;
}

jpeg_gap jpeg_gap_at(FILE *file, long start)
{
    const long resume = ftell(file);
    jpeg_gap gap = {.start = start, .marker = seek(file, start) ? read_marker(file) : EOF};
    gap.count = ftell(file) - start - (gap.marker == EOF ? 0 : 2);
    seek(file, resume);
    return gap;
}

/* Whether these bytes all have one value, or are all text. */
static bool is_filler(FILE *file, long start, long count, bool may_be_text)
{
    const long resume = ftell(file);
    bool is_uniform = seek(file, start), is_text = is_uniform && may_be_text;
    for (int previous = EOF; count > 0 && (is_uniform || is_text); count--) {
        const int c = getc_unlocked(file);
        is_uniform &= previous == EOF || c == previous;
        is_text &= isprint(c) || isspace(c);
        previous = c;
    }
    seek(file, resume);
    return is_uniform || is_text;
}

bool jpeg_gap_fills_scan(FILE *file, jpeg_gap gap)
{
    /* Anything may follow the filler. But where a restart is next, it is a flat picture's rows. */
    const bool meets_restart = gap.marker >= MARKER_RST0 && gap.marker < MARKER_SOI;
    const long count = meets_restart ? gap.count : EP_MIN(gap.count, MAX_STRAY_BYTES);
    return count > 0 && is_filler(file, gap.start - MAX_STRAY_BYTES, MAX_STRAY_BYTES + count, true);
}

bool jpeg_gap_is_padding(FILE *file, jpeg_gap gap)
{
    return is_filler(file, gap.start, gap.count, false);
}

bool jpeg_gap_is_slack(FILE *file, jpeg_gap gap)
{
    return gap.count <= MAX_STRAY_BYTES || jpeg_gap_is_padding(file, gap);
}

static bool has_samsung_trailer(FILE *file)
{
    return file_ends_with(file, "SEFT", 4);
}

/* A trailer's block has two zeros, its type in two bytes, its name's length in four, and the name.
 */
static bool starts_trailer_block(const uint8_t bytes[10])
{
    return !bytes[0] && !bytes[1] && bytes[4] && !bytes[5] && !bytes[6] && !bytes[7] &&
           isalpha(bytes[8]) && isalpha(bytes[9]);
}

long jpeg_find_trailer(FILE *file, long start, long end)
{
    const long resume = ftell(file);
    uint8_t window[10];
    long found = -1;
    if (has_samsung_trailer(file) && seek(file, start) && fread(window, sizeof window, 1, file))
        for (long at = start; found < 0 && at <= end; at++) {
            found = starts_trailer_block(window) ? at : -1;
            memmove(window, window + 1, sizeof window - 1);
            window[sizeof window - 1] = (uint8_t)getc_unlocked(file);
        }
    seek(file, resume);
    return found;
}

typedef struct header_facts {
    unsigned long pixels;
    bool has_companions; /* further pictures or a video, announced by MPF or in XMP */
} header_facts;

static bool announces_companion(FILE *file, size_t length)
{
    static const char *const WORDS[] = {"hdrgm", "Container", "GCamera"};
    char text[UINT16_MAX];
    const size_t size = fread(text, 1, length, file);
    for (size_t i = 0; i < EP_COUNT(WORDS); i++)
        if (memmem(text, size, WORDS[i], strlen(WORDS[i])))
            return true;
    return false;
}

/* Reads an image's segments, up to its first scan's data. */
static header_facts read_header(FILE *file)
{
    header_facts facts = {0};
    for (int marker = 0; marker != MARKER_SOS && (marker = read_marker(file)) != EOF;) {
        uint8_t head[7] = {0}; /* the length, which counts itself, and the first bytes */
        const long start = ftell(file);
        if (marker == MARKER_SOI || !fread(head, sizeof head, 1, file))
            continue;
        if ((marker >= MARKER_SOF0 && marker <= MARKER_SOF2) || marker == MARKER_SOF9 ||
            marker == MARKER_SOF9 + 1)
            facts.pixels = (head[3] * 256UL + head[4]) * (head[5] * 256UL + head[6]);
        facts.has_companions |=
            (marker == MARKER_APP2 && memcmp(head + 2, "MPF", 4) == 0) ||
            (marker == MARKER_APP1 && announces_companion(file, head[0] * 256U + head[1]));
        seek(file, start + head[0] * 256L + head[1]);
    }
    return facts;
}

/* The height in the DNL segment whose marker has just been read, or 0. */
static unsigned read_height(FILE *file)
{
    uint8_t bytes[4];
    return fread(bytes, sizeof bytes, 1, file) ? bytes[2] * 256U + bytes[3] : 0;
}

static bool ends_with_height(FILE *file)
{
    return fseek(file, -8, SEEK_END) == 0 && getc(file) == 0xff && getc(file) == MARKER_DNL;
}

unsigned jpeg_true_height(FILE *file, unsigned declared)
{
    const long resume = ftell(file);
    unsigned height = 0;
    /* Finding the segment means reading the whole scan, which ordinary files are spared. */
    if ((declared == 0 || declared > EP_MAX_SIDE || ends_with_height(file)) && seek(file, 0)) {
        read_header(file);
        int marker = read_marker(file);
        while (marker >= MARKER_RST0 && marker < MARKER_SOI)
            marker = read_marker(file);
        height = marker == MARKER_DNL ? read_height(file) : 0;
    }
    seek(file, resume);
    return height && (declared == 0 || height < declared) ? height : declared;
}

static bool finds_next_image(FILE *file)
{
    uint32_t latest = 0;
    for (int i = 0, c; i < MAX_BYTES_BETWEEN_FRAMES && (c = getc_unlocked(file)) != EOF; i++)
        if (((latest = latest << 8 | (uint32_t)c) & 0xffffff) == 0xffd8ff)
            return ungetc(c, file) != EOF;
    return false;
}

bool jpeg_is_followed(FILE *file, long end)
{
    const long resume = ftell(file);
    bool is_followed = seek(file, end) && finds_next_image(file);
    if (is_followed) {
        const header_facts second = read_header(file);
        rewind(file);
        const header_facts first = read_header(file);
        is_followed = second.pixels > 0 && second.pixels >= first.pixels && !first.has_companions &&
                      !has_samsung_trailer(file);
    }
    seek(file, resume);
    return is_followed;
}
