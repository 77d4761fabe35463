/* A TIFF's pages: its directories that are no reduced copies, and the channels of grey ones. */
#ifndef EP_IMAGE_TIFF_PAGES_H
#define EP_IMAGE_TIFF_PAGES_H

#include "image/image.h"

ep_status tiff_list_pages(image_pages *pages, FILE *file, ep_error *error);

#endif
