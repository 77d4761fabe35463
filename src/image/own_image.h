/* What decoding tells of a file that edgepipe wrote, or began to write. */
#ifndef EP_IMAGE_OWN_IMAGE_H
#define EP_IMAGE_OWN_IMAGE_H

#include "image/image.h"

/* The encoder of the file's format, or NULL if edgepipe does not write that. */
const image_encoder *own_image_encoder(FILE *file);

/* Whether it no longer decodes, or `is_short` of its length and lacks its ending. */
ep_status own_image_is_damaged(FILE *file, bool is_short, bool *is_damaged, ep_error *error);

/* Sets *differs if both files decode, to other pixels. It allocates one image of `fresh`'s size. */
ep_status own_image_differs(FILE *old, FILE *fresh, bool *differs, ep_error *error);

#endif
