/* What surrounds the data of every chunk in a PNG. */
#ifndef EP_IMAGE_PNG_CHUNK_H
#define EP_IMAGE_PNG_CHUNK_H

enum {
    CHUNK_HEAD_BYTES = 8, /* its length and type */
    CHUNK_TYPE_BYTES = 4,
    CHUNK_CRC_BYTES = 4,
};

#endif
