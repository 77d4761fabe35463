/* Image files to grey or RGB rasters and back. Nothing here knows of devices or of the pool. */
#ifndef EP_IMAGE_IMAGE_H
#define EP_IMAGE_IMAGE_H

#include "base/error.h"
#include "image/canvas.h"
#include "image/channels.h"
#include "image/formats.h"
#include "image/levels.h"
#include "image/metadata.h"
#include "image/raster.h"

#include <stdio.h>

#define CHANGED_MEANWHILE "it changed while it was read"

typedef struct image_rules {
    int background;    /* the grey under transparency, or NO_BACKGROUND */
    ep_window window;  /* for samples of more than 8 bits */
    bool keeps_colour; /* a colour image gives RGB, and not grey; and any gives its profile */
    bool widens_grey;  /* with that, a grey image gives RGB too */
    bool keeps_detail; /* a JPEG is not decoded at a reduced scale, which blurs a little */
    bool keeps_alpha;
    bool is_lenient;             /* a damaged file gives what can be read of it, with a warning */
    region crop;                 /* of the upright picture; a width of 0 for all of it */
    int most_width, most_height; /* the box that the result is shrunk to fit; 0 for none */
} image_rules;

typedef struct image_page {
    uint64_t place; /* in the file */
    int channel;
} image_page;

typedef struct image_pages {
    image_page *at; /* NULL in a format that has no pages */
    int count;
    bool break_off; /* the file promises another, which cannot be found */
} image_pages;

enum {
    ONLY_PAGE = 0 /* the first, of a file that must hold no other picture */
};

typedef struct image_reader image_reader;

typedef struct image_decoder {
    /* Sets the state, size, colour, orientation and scratch. It allocates nothing large. */
    ep_status (*read_header)(image_reader *reader, ep_error *error);
    /* Fills the canvas, by its rows. If it fails after setting has_pixels, that is damage. */
    ep_status (*read_pixels)(image_reader *reader, canvas *canvas, ep_error *error);
    void (*close)(image_reader *reader);
    ep_status (*list_pages)(image_pages *pages, FILE *file, ep_error *error); /* may be NULL */
} image_decoder;

struct image_reader {
    int width, height;     /* upright, cropped and shrunk */
    bool has_colour;       /* in the file, by its header */
    int channels;          /* that decoding will give */
    size_t scratch_bytes;  /* what decoding will allocate */
    char damage[256];      /* the first that was found; empty if there is none */
    size_t optional_bytes; /* with that much more it is faster, and gives the same */
    void *optional_memory; /* at least that much, if the caller lends it for the decoding */
    image_pages pages;
    metadata metadata; /* after decoding; the caller may then take it over */

    FILE *file;
    const char *format;
    image_rules rules;
    const image_decoder *decoder;
    int page;
    bool is_followed; /* by another picture, as in MJPEG */
    void *state;
    int stored_width, stored_height;
    int orientation;   /* EXIF's 1 to 8 */
    int band_rows;     /* that the decoder fills side by side: 1 unless it says more */
    bool is_bottom_up; /* the order of its rows, if it fills one at a time */
    bool can_reduce;   /* it can give a half, a quarter or an eighth of each side, rounded up */
    shrink_plan plan;  /* from the stored picture to the result, before that is turned upright */
    bool has_pixels;
    bool doubts_alpha;  /* writers of this kind may leave it 0 everywhere, and mean none */
    bool ignores_alpha; /* since it was. Any alpha that is kept is then 0 too */
    sample_type deep;   /* set for samples of more than 8 bits, which then go through `levels` */
    levels *levels;
};

/*
 * Finds the format and the pages. The caller keeps the file, which must be seekable, and must call
 * image_close() afterwards.
 */
ep_status image_open(image_reader *reader, FILE *file, image_rules rules, ep_error *error);

/* Reads the header of a page, counted from 1, or of ONLY_PAGE. Each page may be turned to in turn.
 */
ep_status image_turn_to(image_reader *reader, int page, ep_error *error);

/* Fills a raster of the reader's size and channels with the image as the rules want it. */
ep_status image_decode(image_reader *reader, const raster *upright, ep_error *error);

void image_close(image_reader *reader);

/* For decoders: records damage that they go on after. Only lenient rules accept the image then. */
EP_PRINTF(2) void image_note_damage(image_reader *reader, const char *format, ...);

/* For decoders: checks a size against the limits, and stores it. */
ep_status image_set_size(image_reader *reader, uint64_t width, uint64_t height, ep_error *error);

enum {
    BEST_DEFLATE_COMPRESSION = 258 * 8 / 2 /* the longest match in two bits */
};

/*
 * For decoders: weighs the bytes that a header claims against the most that the stored ones can
 * stand for, so that a small file cannot take much time or memory before it fails.
 */
ep_status image_weigh_claim(image_reader *reader, double claimed, double possible, ep_error *error);

/* For decoders: stores what the file has, and the channels that follow from that. */
void image_set_channels(image_reader *reader, bool has_colour, bool has_alpha);

/* For decoders, after that: stores a profile, if it is wanted. */
ep_status image_set_profile(image_reader *reader, const uint8_t *profile, size_t size,
                            ep_error *error);

/* For decoders: converts `count` pixels of `channels` bytes, to every `step`th pixel of `to`. */
void image_convert_row(image_reader *reader, const uint8_t *from, int channels, uint8_t *to,
                       int step, int count);

typedef struct image_settings {
    const char *note; /* one line, stored near the start of the file */
    metadata metadata;
    int quality;   /* JPEG */
    bool is_small; /* PNG: slower, for smaller files */
    int threads;   /* PNG: the most that may share the work. The bytes do not depend on it */
} image_settings;

typedef struct image_encoder {
    const char *name, *extension;
    /* A failed write only sets the stream's error flag, which whoever closes it must check. */
    ep_status (*write)(FILE *file, const raster *raster, const image_settings *settings,
                       ep_error *error);
    const char *ending; /* the last bytes of every file, or NULL */
    size_t ending_size;
} image_encoder;

extern const image_encoder JPEG_ENCODER, PPM_ENCODER;
extern const image_encoder PNG_ENCODER; /* the only one for rasters with alpha */
extern const image_encoder PGM_ENCODER; /* for grey rasters only */

/* By name or extension, in any case; NULL if there is none. */
const image_encoder *image_encoder_named(const char *name);

/* From where it stands, which it does not change. */
long file_bytes_left(FILE *file);

bool file_ends_with(FILE *file, const void *ending, size_t size);

#endif
