/* One input of `run`, while it is read. */
#ifndef EP_CLI_RUN_INPUT_H
#define EP_CLI_RUN_INPUT_H

#include "cli/files/audience.h"

typedef struct input {
    const char *path;
    FILE *file;
    struct stat status;
    audience audience;
    bool is_summed;
    uint64_t checksum;
    image_reader image;
    char buffer[1 << 14]; /* the file's; stdio's own takes a system call for each 4 KiB */
} input;

/* What an output takes from its input besides the pixels. */
typedef struct origin {
    const char *path;
    audience audience;
    uint64_t checksum;
    metadata metadata;
    int page;
    bool is_damaged;
} origin;

/* Whether an operand is -, which stands for one image on standard input or output. */
bool is_piped(const char *operand);

bool is_folder(const char *operand);

/* Decoders must seek, so this saves standard input to a temporary file, which - then opens. */
ep_status input_save_piped(ep_error *error);

/* Call input_close() afterwards, even if this fails. */
ep_status input_open(input *input, const char *path, image_rules rules, ep_error *error);
void input_close(input *input);

/* 1 for a file that cannot be opened, which will fail in its turn. */
int input_count_pages(const char *path);

/* Sets the checksum, once. It comes before decoding, so that no later change can hide behind it. */
ep_status input_sum(input *input, ep_error *error);

ep_status input_check_unchanged(const input *input, ep_error *error);

/* After decoding. The caller frees its metadata. */
origin input_origin(input *input);

#endif
