#include "cli/run/image_frames.h"

#include "inspect/filter_facts.h"

/* By the count of channels, from 1. */
static const ep_format FORMATS[] = {EP_FORMAT_GREY, EP_FORMAT_2_CHANNELS, EP_FORMAT_RGB,
                                    EP_FORMAT_RGBA};

image_rules reading_rules(const options *options, const image_encoder *encoder)
{
    const bool has_overlay = options->params.overlay >= 0;
    const bool keeps_colour = options->params.color || has_overlay;
    return (image_rules){.background = options->background,
                         .window = options->params.window,
                         .keeps_colour = keeps_colour,
                         .widens_grey = has_overlay,
                         .keeps_alpha = options->params.color && encoder == &PNG_ENCODER &&
                                        !options->has_background,
                         .keeps_detail = options->params.score,
                         .is_lenient = options->lenient,
                         .crop = options->crop,
                         .most_width = options->most_width,
                         .most_height = options->most_height};
}

ep_status turn_to_page_for(const image_encoder *encoder, image_reader *image, int page,
                           ep_error *error)
{
    EP_TRY(image_turn_to(image, page, error));
    if (image->channels == RGB_CHANNELS && encoder == &PGM_ENCODER)
        return ep_fail(error, EP_ERROR_IO, "PGM cannot hold its colours; write PPM, PNG or JPEG%s",
                       image->rules.widens_grey ? "" : ", or use --edges none in place of --color");
    return EP_OK;
}

static ep_status acquire_frame(ep_context *context, const image_reader *image, double timeout,
                               ep_frame **frame, ep_error *error)
{
    const ep_image input =
        ep_image_of(FORMATS[image->channels - 1], image->width, image->height, NULL, 0);
    const size_t samples = (size_t)image->width * (size_t)image->height * (size_t)image->channels;
    /* The copy is made once the decoder's memory is free. */
    const size_t extra = EP_MAX(image->scratch_bytes + image->optional_bytes,
                                channels_have_alpha(image->channels) ? samples : 0);
    return ep_acquire_image(context, &input, NULL, extra, timeout, frame, error);
}

ep_status acquire_for_image(ep_context *context, spares *spares, image_reader *image,
                            double timeout, ep_frame **frame, ep_error *error)
{
    image->optional_bytes = spares_size_for(spares, image->optional_bytes);
    ep_status status = acquire_frame(context, image, timeout, frame, error);
    /* Under a limit on address space, the idle blocks of earlier images may be in the way too. */
    if (status == EP_ERROR_MEMORY && spares_were_offered(spares)) {
        spares_stop_keeping(spares);
        image->optional_bytes = 0;
        status = acquire_frame(context, image, timeout, frame, error);
    }
    ep_info info;
    ep_get_info(context, &info);
    if (info.peak_bytes > info.memory_bytes / 2)
        spares_stop_keeping(spares);
    return status;
}

raster raster_of(const ep_image *side)
{
    int channels = 1;
    while (channels <= RGB_CHANNELS && FORMATS[channels - 1] != side->format)
        channels++;
    return (raster){.pixels = side->planes[0].data,
                    .stride = (size_t)side->planes[0].stride,
                    .width = side->width,
                    .height = side->height,
                    .channels = channels};
}

ep_status decode_into_frame(image_reader *image, spares *spares, const ep_frame *frame,
                            alpha_step *step, ep_error *error)
{
    const raster pixels = raster_of(frame->input_image);
    image->optional_memory = spares_take(spares, image->optional_bytes);
    const ep_status status = image_decode(image, &pixels, error);
    spares_give_back(spares, image->optional_memory, image->optional_bytes);
    image->optional_memory = NULL;
    EP_TRY(status);
    *step = alpha_prepare(&pixels, image->ignores_alpha, ep_frame_blur_radius(frame) > 0);
    return EP_OK;
}
