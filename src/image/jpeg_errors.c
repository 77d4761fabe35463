#include "image/jpeg_errors.h"

#include "image/formats.h"

#include <jerror.h>

static void escape(j_common_ptr codec)
{
    jpeg_errors *errors = (jpeg_errors *)codec->err;
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message);
    if (codec->err->msg_code == JERR_BAD_PRECISION)
        ep_describe(errors->error, EP_ERROR_IO, "%d-bit JPEG is not supported",
                    codec->err->msg_parm.i[0]);
    else if (codec->err->msg_code == JERR_SOF_UNSUPPORTED &&
             jpeg_is_lossless(codec->err->msg_parm.i[0]))
        ep_describe(errors->error, EP_ERROR_IO, "lossless JPEG " NOT_SUPPORTED);
    else
        ep_describe(errors->error, EP_ERROR_IO, "JPEG: %s", message);
    longjmp(errors->escape, 1);
}

static void stay_quiet(j_common_ptr codec)
{
    (void)codec;
}

struct jpeg_error_mgr *jpeg_errors_init(jpeg_errors *errors)
{
    jpeg_std_error(&errors->manager);
    errors->manager.error_exit = escape;
    errors->manager.output_message = stay_quiet;
    return &errors->manager;
}
