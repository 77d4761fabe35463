#include "cli/run/image_frames.h"

image_rules reading_rules(const options *options)
{
    return (image_rules){.background = options->background,
                         .window = options->window,
                         .keeps_colour = options->color,
                         .is_lenient = options->lenient};
}

ep_status turn_to_page_for(const image_encoder *encoder, image_reader *image, int page,
                           ep_error *error)
{
    EP_TRY(image_turn_to(image, page, error));
    if (image->channels == RGB_CHANNELS && encoder == &PGM_ENCODER)
        return ep_fail(error, EP_ERROR_IO,
                       "PGM cannot hold its colours; write PPM, PNG or JPEG, or use --edges none "
                       "in place of --color");
    return EP_OK;
}

ep_status acquire_for_image(ep_context *context, const image_reader *image, double timeout,
                            ep_frame **frame, ep_error *error)
{
    const ep_format format =
        image->channels == RGB_CHANNELS ? EP_FORMAT_3_CHANNELS : EP_FORMAT_GREY;
    const ep_image input = ep_image_of(format, image->width, image->height, NULL, 0);
    return ep_acquire_image(context, &input, NULL, image->scratch_bytes, timeout, frame, error);
}

plane plane_of(const ep_image *side)
{
    return (plane){.pixels = side->planes[0].data,
                   .stride = (size_t)side->planes[0].stride,
                   .width = side->width,
                   .height = side->height,
                   .channels = side->format == EP_FORMAT_3_CHANNELS ? RGB_CHANNELS : 1};
}
