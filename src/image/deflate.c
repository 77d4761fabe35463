#include "image/deflate.h"

#include "base/common.h"

#include <endian.h>
#include <math.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum {
    USUAL_RUN_BITS = 2, /* after a run's symbol, for its length and distance */
    END_OF_BLOCK = 256,
    FIRST_RUN_SYMBOL = 257,
    SHORTEST_RUN = 3,
    LONGEST_CODE = 14, /* four of them and seven pending bits fit in 64 */

    /* For the code lengths in the block's header. */
    LENGTH_SYMBOLS = 19,
    LONGEST_LENGTH_CODE = 7,
    REPEAT_LENGTH = 16,
    MOST_REPEATS = 6,
};

typedef struct writer {
    uint8_t *out;
    uint64_t pending;
    uint32_t length;
} writer;

INLINE void put(writer *writer, bit_string string)
{
    writer->pending |= (uint64_t)string.bits << writer->length;
    writer->length += string.length;
}

/* It stores eight bytes, and keeps those that are complete. */
INLINE void flush(writer *writer)
{
    memcpy(writer->out, &(uint64_t){htole64(writer->pending)}, sizeof(uint64_t));
    writer->out += writer->length / 8;
    writer->pending >>= writer->length & ~7U;
    writer->length %= 8;
}

static void write_bits(writer *writer, bit_string string)
{
    put(writer, string);
    flush(writer);
}

static uint8_t *pause_writing(deflater *deflater, writer writer)
{
    deflater->pending = writer.pending;
    deflater->pending_length = writer.length;
    return writer.out;
}

/* A run's length is a symbol and extra bits. After the first eight, four symbols share a size. */
static int run_symbol(uint32_t length, bit_string *extra)
{
    const uint32_t beyond = length - SHORTEST_RUN;
    const uint32_t bits =
        beyond < 8 || length == DEFLATE_LONGEST_RUN ? 0 : 29 - (uint32_t)__builtin_clz(beyond);
    *extra = (bit_string){beyond & ((1U << bits) - 1), bits};
    return length == DEFLATE_LONGEST_RUN ? HUFFMAN_MAX_SYMBOLS - 1
                                         : FIRST_RUN_SYMBOL + (int)(4 * bits + (beyond >> bits));
}

/* Without a writer, these two count the symbols instead. */
INLINE void take_literals(deflater *deflater, writer *writer, const uint8_t *bytes, size_t count)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        if (writer)
            put(writer, deflater->codes[bytes[i]]);
        else
            deflater->counts[bytes[i]]++;
    if (writer)
        flush(writer);
}

INLINE void take_run(deflater *deflater, writer *writer, uint32_t length)
{
    if (writer) {
        put(writer, deflater->runs[length]);
        flush(writer);
    } else {
        deflater->counts[run_symbol(length, &(bit_string){0})]++;
    }
}

/* Of eight bytes, each one that differs from the byte before it has some bit set. */
INLINE uint64_t changes_at(const uint8_t *bytes)
{
    uint64_t here, before;
    memcpy(&here, bytes, sizeof here);
    memcpy(&before, bytes - 1, sizeof before);
    return le64toh(here ^ before);
}

INLINE uint32_t run_at(const uint8_t *bytes, size_t left)
{
    const uint32_t most = (uint32_t)EP_MIN(left, DEFLATE_LONGEST_RUN);
    for (uint32_t length = 0; length < most; length += 8) {
        const uint64_t changes = changes_at(bytes + length);
        if (changes)
            return EP_MIN(length + (uint32_t)__builtin_ctzll(changes) / 8, most);
    }
    return most;
}

/* Sparse rows are searched for a run at every byte. In others, only a whole word of one will do. */
INLINE void take_row(deflater *deflater, writer *writer, bool is_sparse, const uint8_t *row,
                     size_t size)
{
    const ptrdiff_t shortest = is_sparse ? 4 : 8;
    const uint64_t within_shortest = is_sparse ? UINT32_MAX : UINT64_MAX;
    const uint8_t *end = row + size;
    take_literals(deflater, writer, row++, 1);
    while (end - row >= shortest) {
        if ((changes_at(row) & within_shortest) == 0) {
            const uint32_t length = run_at(row, (size_t)(end - row));
            take_run(deflater, writer, length);
            row += length;
        } else if (is_sparse) {
            take_literals(deflater, writer, row++, 1);
        } else {
            take_literals(deflater, writer, row, 4);
            take_literals(deflater, writer, row + 4, 4);
            row += 8;
        }
    }
    while (row < end)
        take_literals(deflater, writer, row++, 1);
}

void deflate_survey(deflater *deflater, const uint8_t *row, size_t size)
{
    uint32_t repeated = 0;
    for (size_t i = 1; i < size; i++)
        repeated += row[i] == row[i - 1];
    deflater->surveyed += size;
    deflater->repeated += repeated;
}

static bool is_sparse(const deflater *deflater)
{
    return 4 * deflater->repeated > 3 * deflater->surveyed;
}

void deflate_count(deflater *deflater, const uint8_t *row, size_t size)
{
    take_row(deflater, NULL, is_sparse(deflater), row, size);
}

double deflate_counted_bits(const deflater *deflater)
{
    double total = 0, bits = 0;
    for (int symbol = 0; symbol < HUFFMAN_MAX_SYMBOLS; symbol++)
        total += deflater->counts[symbol];
    for (int symbol = 0; symbol < HUFFMAN_MAX_SYMBOLS; symbol++) {
        const double count = deflater->counts[symbol];
        if (count > 0)
            bits +=
                count * (log2(total / count) + (symbol < FIRST_RUN_SYMBOL ? 0 : USUAL_RUN_BITS));
    }
    return bits;
}

uint8_t *deflate_row(deflater *deflater, const uint8_t *row, size_t size, uint8_t *out)
{
    writer writer = {out, deflater->pending, deflater->pending_length};
    if (is_sparse(deflater))
        take_row(deflater, &writer, true, row, size);
    else
        take_row(deflater, &writer, false, row, size);
    return pause_writing(deflater, writer);
}

/* Every run has the distance 1, whose code is a single 0 bit. */
static void fit_codes(deflater *deflater)
{
    huffman_fit(deflater->counts, HUFFMAN_MAX_SYMBOLS, LONGEST_CODE, deflater->codes);
    for (uint32_t length = SHORTEST_RUN; length <= DEFLATE_LONGEST_RUN; length++) {
        bit_string extra;
        const bit_string code = deflater->codes[run_symbol(length, &extra)];
        deflater->runs[length] =
            (bit_string){code.bits | extra.bits << code.length, code.length + extra.length + 1};
    }
}

/* How many code lengths from `symbol` on go into one repeat of the length before; or 0. */
static uint32_t repeats_at(const bit_string *codes, uint32_t symbol)
{
    uint32_t repeats = 0;
    while (symbol > 0 && repeats < MOST_REPEATS && symbol + repeats < HUFFMAN_MAX_SYMBOLS &&
           codes[symbol + repeats].length == codes[symbol - 1].length)
        repeats++;
    return repeats >= SHORTEST_RUN ? repeats : 0;
}

/* The code is sent as its lengths, which have a code of their own. */
static void write_code(writer *writer, const bit_string *codes)
{
    static const uint8_t ORDER[] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                    11, 4,  12, 3, 13, 2, 14, 1, 15};
    uint32_t counts[LENGTH_SYMBOLS] = {0};
    for (uint32_t symbol = 0, repeats; symbol < HUFFMAN_MAX_SYMBOLS; symbol += EP_MAX(repeats, 1))
        counts[(repeats = repeats_at(codes, symbol)) ? REPEAT_LENGTH : codes[symbol].length]++;
    bit_string of_length[LENGTH_SYMBOLS];
    huffman_fit(counts, LENGTH_SYMBOLS, LONGEST_LENGTH_CODE, of_length);

    write_bits(writer, (bit_string){HUFFMAN_MAX_SYMBOLS - FIRST_RUN_SYMBOL, 5});
    /* Two distances, as some decoders refuse just one. */
    write_bits(writer, (bit_string){2 - 1, 5});
    write_bits(writer, (bit_string){LENGTH_SYMBOLS - 4, 4});
    for (int i = 0; i < LENGTH_SYMBOLS; i++)
        write_bits(writer, (bit_string){of_length[ORDER[i]].length, 3});
    for (uint32_t symbol = 0, repeats; symbol < HUFFMAN_MAX_SYMBOLS; symbol += EP_MAX(repeats, 1)) {
        repeats = repeats_at(codes, symbol);
        write_bits(writer, of_length[repeats ? REPEAT_LENGTH : codes[symbol].length]);
        if (repeats)
            write_bits(writer, (bit_string){repeats - SHORTEST_RUN, 2});
    }
    write_bits(writer, of_length[1]);
    write_bits(writer, of_length[1]);
}

uint8_t *deflate_begin(deflater *deflater, uint8_t *out)
{
    static const bit_string IS_FINAL = {1, 1}, HAS_OWN_CODE = {2, 2};
    writer writer = {.out = out};
    fit_codes(deflater);
    put(&writer, IS_FINAL);
    put(&writer, HAS_OWN_CODE);
    write_code(&writer, deflater->codes);
    return pause_writing(deflater, writer);
}

uint8_t *deflate_end(deflater *deflater, uint8_t *out)
{
    writer writer = {out, deflater->pending, deflater->pending_length};
    put(&writer, deflater->codes[END_OF_BLOCK]);
    write_bits(&writer, (bit_string){0, 7}); /* completes the last byte */
    return writer.out;
}

void deflate_branch(const deflater *trunk, deflater *branch)
{
    *branch = *trunk;
    branch->pending = branch->pending_length = 0;
}

uint8_t *deflate_append(deflater *trunk, const deflater *branch, const uint8_t *bytes, size_t size,
                        uint8_t *out)
{
    writer writer = {out, trunk->pending, trunk->pending_length};
    const uint8_t *end = bytes + size;
    /* Seven bytes fit beside the pending bits. */
    for (uint64_t word; end - bytes >= 8; bytes += 7) {
        memcpy(&word, bytes, sizeof word);
        writer.pending |= (le64toh(word) & UINT64_MAX >> 8) << writer.length;
        memcpy(writer.out, &(uint64_t){htole64(writer.pending)}, sizeof(uint64_t));
        writer.out += 7;
        writer.pending >>= 7 * 8;
    }
    while (bytes < end)
        write_bits(&writer, (bit_string){*bytes++, 8});
    write_bits(&writer, (bit_string){(uint32_t)branch->pending, branch->pending_length});
    return pause_writing(trunk, writer);
}
