#include "image/note.h"

#include "base/files.h"
#include "base/hash.h"
#include "image/avx2/wide_hash.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MARK "edgepipe-options "
#define INPUT_KEY " input="
#define SEAL_KEY " output="
#define PNG_CHUNK_START "tEXtComment"

enum {
    HEAD_BYTES = 1024, /* the note lies within these */
    DISK_BLOCK_BYTES = 4096,
    READ_BYTES = 1 << 16,
    ENDING_BYTES = 32, /* a file that has lost more does not decode */
    CHECKSUM_DIGITS = 16,
    SEAL_CHARACTERS = 9 + 1 + 6 + 1 + CHECKSUM_DIGITS,
};

/* What a file was when it was written, with zeros for this in its note. */
typedef struct seal {
    uint64_t length, zero_blocks, checksum;
} seal;

typedef struct seal_text {
    char text[64];
} seal_text;

static seal_text text_of(seal seal)
{
    seal_text result;
    snprintf(result.text, sizeof result.text, "%09" PRIx64 ",%06" PRIx64 ",%016" PRIx64,
             seal.length, seal.zero_blocks, seal.checksum);
    return result;
}

typedef struct digest {
    XXH3_state_t state;
    uint64_t length, blocks_with_data, end_of_data_block;
} digest;

static void digest_start(digest *digest)
{
    memset(digest, 0, sizeof *digest);
    XXH3_64bits_reset(&digest->state);
}

static bool is_zeros(const char *bytes, size_t size)
{
    return !bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static void hash_update(XXH3_state_t *state, const char *bytes, size_t size)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        wide_hash_update(state, bytes, size);
        return;
    }
#endif
    XXH3_64bits_update(state, bytes, size);
}

static void digest_add(digest *digest, const char *bytes, size_t size)
{
    hash_update(&digest->state, bytes, size);
    for (size_t part; size > 0; size -= part, bytes += part, digest->length += part) {
        const size_t to_block_end = DISK_BLOCK_BYTES - digest->length % DISK_BLOCK_BYTES;
        part = EP_MIN(size, to_block_end);
        if (digest->length >= digest->end_of_data_block && !is_zeros(bytes, part)) {
            digest->blocks_with_data++;
            digest->end_of_data_block = digest->length + to_block_end;
        }
    }
}

/* Adds the file from where the digest has got to. False if it cannot be read. */
static bool digest_rest(digest *digest, FILE *file)
{
    _Alignas(XXH3_state_t) char bytes[READ_BYTES];
    ssize_t size;
    while ((size = pread(fileno(file), bytes, sizeof bytes, (off_t)digest->length)) > 0)
        digest_add(digest, bytes, (size_t)size);
    return size == 0;
}

static seal seal_of(const digest *digest)
{
    return (seal){digest->length,
                  ep_divide_up(digest->length, DISK_BLOCK_BYTES) - digest->blocks_with_data,
                  XXH3_64bits_digest(&digest->state)};
}

ep_status note_checksum(FILE *file, uint64_t *checksum, ep_error *error)
{
    digest digest;
    digest_start(&digest);
    if (!digest_rest(&digest, file))
        return ep_fail_io(error, "read", "it");
    *checksum = seal_of(&digest).checksum;
    return EP_OK;
}

bool file_is_blank(FILE *file)
{
    char bytes[DISK_BLOCK_BYTES];
    ssize_t size;
    for (off_t at = 0; (size = pread(fileno(file), bytes, sizeof bytes, at)) > 0; at += size)
        if (!is_zeros(bytes, (size_t)size))
            return false;
    return size == 0;
}

/* A file's first bytes, and a 0 that ends any text in them. */
typedef struct head {
    char bytes[HEAD_BYTES + 1];
    size_t size;
} head;

static head head_of(FILE *file)
{
    head head = {0};
    const ssize_t size = pread(fileno(file), head.bytes, HEAD_BYTES, 0);
    head.size = (size_t)EP_MAX(size, 0);
    return head;
}

static char *find_note(head *head)
{
    return memmem(head->bytes, head->size, MARK, strlen(MARK));
}

/* NULL unless the whole seal is there, and room for a PNG's CRC. */
static char *find_seal(head *head)
{
    char *note = find_note(head), *key = note ? strstr(note, SEAL_KEY) : NULL;
    const size_t needed = strlen(SEAL_KEY) + SEAL_CHARACTERS + sizeof(uint32_t);
    return key && (size_t)(key - head->bytes) + needed <= head->size ? key + strlen(SEAL_KEY)
                                                                     : NULL;
}

static void put_seal(head *head, seal seal)
{
    char *end = mempcpy(find_seal(head), text_of(seal).text, SEAL_CHARACTERS);
    const char *chunk = memmem(head->bytes, (size_t)(find_note(head) - head->bytes),
                               PNG_CHUNK_START, sizeof PNG_CHUNK_START);
    if (chunk)
        memcpy(end, &(uint32_t){htobe32(libdeflate_crc32(0, chunk, (size_t)(end - chunk)))},
               sizeof(uint32_t));
}

note note_read(FILE *file)
{
    head head = head_of(file);
    const char *mark = find_note(&head);
    if (!mark)
        return (note){0};
    char *options;
    note note = {.version = (int)strtol(mark + strlen(MARK), &options, 10)};
    options += strspn(options, ": ");
    const char *input = strstr(options, "." INPUT_KEY);
    if (input) {
        snprintf(note.options, sizeof note.options, "%.*s", (int)(input - options), options);
        note.input = strtoull(input + strlen("." INPUT_KEY), NULL, 16);
    }
    return note;
}

integrity note_verify(FILE *file)
{
    head found = head_of(file), rebuilt = found;
    char *field = find_seal(&found);
    if (!field)
        return FILE_CHANGED;
    digest digest;
    digest_start(&digest);
    put_seal(&rebuilt, (seal){0});
    digest_add(&digest, rebuilt.bytes, rebuilt.size);
    if (!digest_rest(&digest, file))
        return FILE_CHANGED;
    const seal now = seal_of(&digest);
    put_seal(&rebuilt, now);
    if (memcmp(rebuilt.bytes, found.bytes, found.size) == 0)
        return FILE_INTACT;
    const uint64_t length = strtoull(field, &field, 16),
                   zero_blocks = strtoull(field + 1, NULL, 16);
    if (now.length < length && length - now.length <= ENDING_BYTES)
        return FILE_SHORTER;
    return now.length == length && now.zero_blocks > zero_blocks ? FILE_HOLED : FILE_CHANGED;
}

/* Stands between an encoder and its file, if it has one. */
typedef struct tap {
    digest digest;
    head head;
    FILE *file;
    int cause; /* of the first write that failed */
} tap;

static ssize_t pass_through(void *cookie, const char *bytes, size_t size)
{
    tap *tap = cookie;
    const size_t kept = EP_MIN(size, HEAD_BYTES - tap->head.size);
    memcpy(tap->head.bytes + tap->head.size, bytes, kept);
    tap->head.size += kept;
    digest_add(&tap->digest, bytes, size);
    const size_t written = tap->file ? fwrite(bytes, 1, size, tap->file) : size;
    if (written < size && !tap->cause)
        tap->cause = errno;
    return (ssize_t)written;
}

static ep_status write_tapped(tap *tap, const image_encoder *encoder, const raster *raster,
                              const image_settings *settings, ep_error *error)
{
    FILE *stream = fopencookie(tap, "w", (cookie_io_functions_t){.write = pass_through});
    if (!stream)
        return ep_out_of_memory(error);
    setbuf(stream, NULL);
    digest_start(&tap->digest);
    const ep_status status = encoder->write(stream, raster, settings, error);
    fclose(stream);
    errno = tap->cause; /* for whoever finds the file's error flag */
    return status;
}

ep_status note_write_image(FILE *file, bool can_seek, const image_encoder *encoder,
                           const raster *raster, image_settings settings, const note *note,
                           ep_error *error)
{
    char text[HEAD_BYTES];
    const int length =
        snprintf(text, sizeof text, MARK "%d: %s." INPUT_KEY "%016" PRIx64 SEAL_KEY "%s",
                 NOTE_VERSION, note->options, note->input, text_of((seal){0}).text);
    settings.note = text;
    tap tap = {.file = can_seek ? file : NULL};
    EP_TRY(write_tapped(&tap, encoder, raster, &settings, error));
    if (!can_seek) {
        memcpy(text + length - SEAL_CHARACTERS, text_of(seal_of(&tap.digest)).text,
               SEAL_CHARACTERS);
        return encoder->write(file, raster, &settings, error);
    }
    if (!ferror(file) && fseek(file, 0, SEEK_SET) == 0) {
        put_seal(&tap.head, seal_of(&tap.digest));
        fwrite(tap.head.bytes, 1, tap.head.size, file);
    }
    return EP_OK;
}
