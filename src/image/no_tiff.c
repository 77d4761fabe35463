/* Takes the place of the tiff_*.c files in a build without libtiff. */
#include "image/image.h"

static ep_status refuse(image_pages *pages, FILE *file, ep_error *error)
{
    (void)pages;
    (void)file;
    return ep_fail(error, EP_ERROR_IO,
                   "TIFF needs libtiff, which this edgepipe was built without; convert it to PNG "
                   "or JPEG");
}

/* Pages are listed before anything is read. */
const image_decoder TIFF_DECODER = {.list_pages = refuse};
