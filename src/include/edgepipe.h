/*
 * edgepipe: gaussian blur, sobel, Canny and sharpness, with the same bytes on every device.
 *
 * Open a context. Then either call ep_process() for one frame at a time, or keep the device busy
 * through the context's queue:
 *
 *     ep_acquire -> write frame->input -> ep_submit -> ep_receive -> read frame->output
 *                -> ep_release
 *
 * Those frames come from a pool. ep_acquire_image() puts memory of your own through the same queue,
 * and ep_import_dmabuf() makes a camera's or a decoder's buffers usable there. ep_set_filter()
 * changes the options between frames, and ep_params.share gives each camera a context of its own on
 * one device.
 *
 * Ownership. The library keeps no pointer it is given, except the callbacks and `user` in
 * ep_params, and the planes that ep_acquire_image() borrows. It owns contexts, frames and every
 * string it returns.
 *
 * Threads. Any threads may use a context and make any calls on it at once, except ep_close(),
 * which must be the last. A frame belongs to one thread at a time. Contexts are independent unless
 * they ask to share, so two that want the same lock file exclude each other, even in one process.
 *
 * Processes. A context belongs to the process that opened it, and its threads do not survive
 * fork(). A child gets neither the lock nor the duty to restore the clocks, so the parent's
 * ep_close() or death frees the board while the child lives on. On a context that it inherited, a
 * child may call only ep_close() and ep_restore_clocks(), and neither touches the parent's clocks
 * or lock; on inherited memory, only ep_memory_release(). It may exit, exec, or open a context of
 * its own, which needs the lock like any other. It finds no OpenCL device if the parent has loaded
 * one, as drivers do not survive either.
 *
 * Errors. A call that can fail returns an ep_status and, when that is not EP_OK, describes it in
 * *error, which may be NULL. The library never prints, exits or installs a signal handler.
 *
 * Waits. Timeouts and `cancelled` end waits for the lock, a build, a cool-down, the pool and a
 * result. They cannot end a call into the driver, so a hung GPU holds up ep_process() and
 * ep_close(), and can hold up a call that has to create, free or start a frame. A timeout of NaN is
 * an error.
 *
 * Compatibility. Source keeps compiling with later releases. Until 1.0, build it again for each
 * minor version, which the SONAME names.
 */
#ifndef EDGEPIPE_H
#define EDGEPIPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define EP_API __attribute__((visibility("default")))
#define EP_MUST_CHECK __attribute__((warn_unused_result))

#define EP_MAX_SIDE 32768       /* pixels in a row or a column */
#define EP_MAX_PIXELS (1 << 28) /* pixels in a frame */
#define EP_MAX_PLANES 3
#define EP_FOREVER (-1.0) /* a timeout that never ends; 0 tries once. Timeouts are seconds */

typedef enum ep_status {
    EP_OK = 0,
    EP_END = 1,             /* ep_finish() was called and every frame has been received */
    EP_TIMEOUT = 2,         /* nothing happened; the call can be made again */
    EP_CANCELLED = 3,       /* the `cancelled` callback ended a wait */
    EP_ERROR_ARGUMENT = 4,  /* a value is out of range, or a call is out of turn */
    EP_ERROR_MEMORY = 5,    /* over the budget, or an allocation failed; the context lives on */
    EP_ERROR_NO_DEVICE = 6, /* the device asked for is not there */
    EP_ERROR_DEVICE = 7,    /* an OpenCL call failed. If for a frame, the device stays lost */
    EP_ERROR_HUNG = 8,      /* the driver outlasted build_timeout; one thread is left inside it */
    EP_ERROR_LOCK = 9,      /* the lock file could not be opened, or had in time */
    EP_ERROR_CLOCK = 10,    /* the board does not offer, or refused, a governor or frequency */
    EP_ERROR_HOT = 11,      /* too hot after cool_timeout, and at once until below max_celsius */
    EP_ERROR_IO = 12,       /* a file could not be read or written */
} ep_status;

typedef struct ep_error {
    ep_status status;
    char message[4096]; /* one line, except that a compiler's log follows a failed build */
} ep_error;

typedef enum ep_edges {
    EP_EDGES_L1 = 0,        /* |gx| + |gy| */
    EP_EDGES_L2 = 1,        /* sqrt(gx^2 + gy^2), rounded */
    EP_EDGES_X = 2,         /* |gx| */
    EP_EDGES_Y = 3,         /* |gy| */
    EP_EDGES_NONE = 4,      /* the blurred pixel */
    EP_EDGES_GRADIENTS = 5, /* gx and gy, as EP_FORMAT_GRADIENTS; with no gain or threshold */
} ep_edges;

typedef enum ep_border {
    EP_BORDER_REFLECT101 = 0, /* c b | a b c */
    EP_BORDER_REPLICATE = 1,  /* a a | a b c */
} ep_border;

typedef enum ep_range {
    EP_RANGE_FULL = 0,
    EP_RANGE_LIMITED = 1, /* edges become 16 + (219 v + 127) / 255, as video encoders expect */
} ep_range;

typedef enum ep_window_kind {
    EP_WINDOW_NONE = 0,  /* a sample's top 8 bits; but see EP_FORMAT_GREY16 */
    EP_WINDOW_FIXED = 1, /* v becomes 255 (v - low) / (high - low), rounded and clamped */
    EP_WINDOW_AUTO = 2,  /* each frame's own, less a thousandth of its samples at each end */
} ep_window_kind;

/* The values of black and white in samples of more than 8 bits, as they are stored. */
typedef struct ep_window {
    ep_window_kind kind;
    double low, high;
} ep_window;

typedef enum ep_device {
    EP_DEVICE_AUTO = 0,   /* the GPU or native code, for each filter and ep_way; see ep_open() */
    EP_DEVICE_GPU = 1,    /* an OpenCL GPU, Mali first */
    EP_DEVICE_OPENCL = 2, /* any OpenCL device: the best, or number `device_index` */
    EP_DEVICE_CPU = 3,    /* native code; OpenCL is never loaded */
} ep_device;

/* Where a frame's input lies. EP_DEVICE_AUTO chooses for each. */
typedef enum ep_way {
    EP_WAY_QUEUE = 0,  /* in the pool */
    EP_WAY_PLAIN = 1,  /* in the caller's memory, or in a dma-buf that the GPU cannot use */
    EP_WAY_DMABUF = 2, /* in one that it can */
} ep_way;

typedef enum ep_log_level {
    EP_LOG_WARNING = 0, /* something is wrong, and the work goes on */
    EP_LOG_NOTICE = 1,  /* why the work waits, or runs where it does */
    EP_LOG_DETAIL = 2,
} ep_log_level;

typedef struct ep_context ep_context;
typedef struct ep_memory ep_memory; /* from ep_import_dmabuf() */

/*
 * Start from ep_params_init(), which sets the defaults shown in brackets. What only a program can
 * give comes first. The rest are the options, which ep_params_set() can also set by name.
 */
typedef struct ep_params { /* NOLINT(clang-analyzer-optin.performance.Padding): it goes by topic */
    /*
     * Callbacks run on threads that are inside a library call, possibly several at once, and must
     * not call the library. It holds no mutex meanwhile, so they may take locks of your own.
     * `cancelled` is polled about every 50 ms while waiting. Either may be NULL.
     */
    void (*log)(void *user, ep_log_level level, const char *message);
    bool (*cancelled)(void *user);
    void *user;

    /*
     * An open context whose device, threads, lock, clocks, thermal gate and memory budget the new
     * one is to share. Then only the filter, ways, max_frames and the callbacks are taken from
     * this struct, though all of it must be valid. Each context has its own queue and its turn on
     * the device, and they may be closed in any order. If it is lost, it is lost to all. [NULL]
     */
    ep_context *share;

    /*
     * For plug-ins, which do not know each other's contexts. The new context shares with any in
     * this process that was opened this way with the same options for the device, the pool, the
     * kernels and the board. Otherwise it opens the device itself, and fails at once with
     * EP_ERROR_LOCK if this process holds the lock that it needs. `share` comes first. [false]
     */
    bool share_matching;

    /*
     * The ways by which frames will come, as bits such as 1 << EP_WAY_PLAIN; 0 is all.
     * EP_DEVICE_AUTO opens the GPU only if these gain from it. A frame that comes by another way
     * adds that, and is done natively while the GPU is got ready. [0]
     */
    unsigned ways;

    int max_frames; /* frames out of the pool at once; 0: enough for `threads` [0] */

    bool are_stills; /* frames are no video, so each EP_FORMAT_GREY16 one is judged [false] */

    /* The filter: grey, gaussian, sobel, gain, threshold, in that order. */
    ep_window window; /* [EP_WINDOW_NONE] */
    int depth;        /* 9 to 16: in its place, the window from 0 to 2^depth - 1 [0] */
    double sigma;     /* 0 to 10; 0 derives it from blur [0] */
    double gain;      /* 1/256 to 64 [1] */
    int blur;         /* odd, 1 (off) to 63; 0 derives it from sigma, or is 5 without one [0] */
    int threshold;    /* 0 to 255: above it gives 255, the rest 0; -1 is off [-1] */
    ep_edges edges;   /* [EP_EDGES_L1] */
    ep_border border; /* [EP_BORDER_REFLECT101] */
    ep_range range;   /* [EP_RANGE_FULL] */
    bool color; /* a blur alone, as the colour formats need; it overrides EP_EDGES_L1 [false] */

    /*
     * Canny's two thresholds, from 0 up and in either order; -1 in both is off. It gives 0 or 255.
     * `edges` chooses its norm, L1 or L2, and there must be no gain or threshold. [-1, -1]
     */
    double canny_low, canny_high;
    int dilate, close; /* one may follow Canny, with a square of 3 to 31, odd; 0 is off [0, 0] */
    int overlay;       /* 0xRRGGBB: gives the input, with Canny's edges painted; -1 is off [-1] */

    /*
     * Gives a sharpness and no picture: the variance of the grey frame's Laplacian. There is then
     * no blur unless `blur` or `sigma` asks for one. [false]
     */
    bool score;

    /* The device and the pool. */
    ep_device device;      /* [EP_DEVICE_AUTO] */
    int device_index;      /* with EP_DEVICE_OPENCL, as `edgepipe doctor` counts; -1: best [-1] */
    int threads;           /* the most for native code; 0: one per core, within the CPU quota [0] */
    uint64_t memory_bytes; /* the pool's budget; 0: what the system and device can spare [0] */

    /* Kernel binaries and tuning: binaries_dir, then the installed folder, then the cache. */
    const char *binaries_dir; /* [NULL] */
    const char *cache_dir;    /* NULL: edgepipe/ in the XDG cache folder; "": none [NULL] */
    double build_timeout;     /* [120] */

    /* The lock is held until close once a GPU is open, and when lock_file or a clock is set. */
    const char *lock_file; /* NULL: /var/lock/gpu.lock [NULL] */
    double lock_timeout;   /* [60] */
    bool no_lock;          /* the caller holds it already; rules out setting clocks [false] */

    /* Between batches the temperature is read. ep_submit() slows near max_celsius, and pauses
     * there. */
    int batch;           /* [16] */
    double max_celsius;  /* the pause lasts until it is 5 degrees cooler [80] */
    double cool_timeout; /* [600] */

    /* GPU clocks, set from open to close. */
    const char *governor;   /* NULL: as it is [NULL] */
    int min_mhz;            /* 0: as it is [0] */
    int max_mhz;            /* 0: as it is [0] */
    const char *state_dir;  /* for the record that undoes them; NULL: /run/edgepipe [NULL] */
    const char *sysfs_root; /* NULL: /sys [NULL] */
} ep_params;

typedef enum ep_option_kind {
    EP_OPTION_FLAG = 0, /* true or false */
    EP_OPTION_INTEGER = 1,
    EP_OPTION_REAL = 2,      /* with a point, or as a fraction */
    EP_OPTION_PAIR = 3,      /* two of those, with a comma */
    EP_OPTION_MEBIBYTES = 4, /* an integer, for a field in bytes */
    EP_OPTION_CHOICE = 5,    /* a word, in any case; its place among the values is the field's */
    EP_OPTION_DEVICE = 6,
    EP_OPTION_PATH = 7,
    EP_OPTION_WORD = 8,
    EP_OPTION_WINDOW = 9, /* a pair, or "auto" */
    EP_OPTION_COLOR = 10, /* RRGGBB, in hexadecimal */
} ep_option_kind;

typedef enum ep_option_scope {
    EP_SCOPE_FILTER = 0,  /* it bears on the pixels, and ep_set_filter() changes it */
    EP_SCOPE_DEVICE = 1,  /* contexts that share a device have it in common */
    EP_SCOPE_OPENING = 2, /* it bears on ep_open() alone */
} ep_option_scope;

/* An option as users name it, for programs that offer them all. */
typedef struct ep_option {
    const char *name, *help, *heading;
    const char *other_name;   /* or NULL */
    const char *values;       /* a choice's words between bars, or a placeholder; NULL for a flag */
    const char *further_word; /* after those, a choice that gives no picture; or NULL */
    ep_option_kind kind;
    ep_option_scope scope;
    size_t offset; /* in ep_params */
    double lowest, highest;
    double initial; /* a number's default. One below `lowest` stands for no value */
    bool is_odd;
} ep_option;

/*
 * A blur alone (EP_EDGES_NONE, with no gain or threshold) treats each channel by itself, and gives
 * the input's format. Every other filter takes the input's grey: its luma, or OpenCV's weighting of
 * red, green and blue. So does a blur alone for an output in EP_FORMAT_GREY, and for the formats
 * from YUYV on. An overlay has the input's format, and if its output is its input, only the edges
 * are written. A halved width or height is rounded up.
 */
typedef enum ep_format {
    EP_FORMAT_GREY = 0,       /* one plane, a byte a pixel */
    EP_FORMAT_2_CHANNELS = 1, /* one plane of bytes in no known order, so only for a blur alone */
    EP_FORMAT_3_CHANNELS = 2,
    EP_FORMAT_4_CHANNELS = 3,
    EP_FORMAT_NV12 = 4,       /* Y, and a plane of UV pairs at half the width and height */
    EP_FORMAT_NV16 = 5,       /* the same at half the width */
    EP_FORMAT_NV24 = 6,       /* the same at full size */
    EP_FORMAT_I420 = 7,       /* Y, and planes of U and V at half the width and height */
    EP_FORMAT_I422 = 8,       /* the same at half the width */
    EP_FORMAT_I444 = 9,       /* the same at full size */
    EP_FORMAT_GRADIENTS = 10, /* output only: a plane of int16_t for gx, and one for gy */
    EP_FORMAT_NONE = 11,      /* output only: a score has no planes */
    EP_FORMAT_NV21 = 12,      /* as NV12, with VU pairs */
    EP_FORMAT_RGB = 13,       /* one plane of interleaved bytes, as are the next five */
    EP_FORMAT_BGR = 14,
    EP_FORMAT_RGBA = 15, /* the fourth byte has no part in the grey */
    EP_FORMAT_BGRA = 16,
    EP_FORMAT_YUYV = 17, /* a row holds whole pairs of pixels */
    EP_FORMAT_UYVY = 18,
    /*
     * The rest are input only. The first has little-endian samples of 16 bits, of which a camera
     * may use few. Without a window, the first frame that is not flat is judged, and submitting it
     * gives EP_ERROR_ARGUMENT if its high bytes would be nearly black or flat.
     */
    EP_FORMAT_GREY16 = 19,
    EP_FORMAT_P010 = 20, /* the same, and never in doubt; only its plane of Y is given */
    EP_FORMAT_NV15 = 21, /* the same, with four samples of 10 bits in every five bytes */
} ep_format;

/* Rows of pixels at `data` or in `memory`, never both. They need no alignment or padding, but an
 * output's rows and planes must not share a byte. */
typedef struct ep_plane {
    void *data;       /* an input's is only read */
    ptrdiff_t stride; /* bytes from a row to the one below it; may be negative */
    size_t offset;    /* bytes from `data`, or from the start of `memory`, to the top row */
    ep_memory *memory;
} ep_plane;

/* Start from ep_image_of() or ep_image_in(). */
typedef struct ep_image {
    ep_format format;
    int width;
    int height;
    ep_plane planes[EP_MAX_PLANES]; /* as many as the format has */
} ep_image;

/* Describes an image and its first plane. Fill in `data` and `stride` of any others. */
static inline ep_image ep_image_of(ep_format format, int width, int height, const void *data,
                                   ptrdiff_t stride)
{
    union {
        const void *given;
        void *stored;
    } pixels = {data};
    ep_image image = {format, width, height, {{pixels.stored, stride, 0, NULL}}};
    return image;
}

/* The same in an imported buffer. Fill in `memory`, `offset` and `stride` of any other planes. */
static inline ep_image ep_image_in(ep_format format, int width, int height, ep_memory *memory,
                                   size_t offset, ptrdiff_t stride)
{
    ep_image image = {format, width, height, {{NULL, stride, offset, memory}}};
    return image;
}

/* A frame in a context's queue. Only `tag` and the input's pixels may be written. */
typedef struct ep_frame {
    int width;
    int height;

    /*
     * These describe the first planes from the pool. A pointer is NULL where that side is your own
     * memory. Gradients have another stride than their input: see output_image.
     */
    size_t stride;         /* bytes from row to row in either; rows are 64-byte aligned */
    uint8_t *input;        /* from acquire until submit; otherwise NULL */
    const uint8_t *output; /* from a successful receive until release; otherwise NULL */

    void *tag; /* the caller's; NULL after acquire */

    /* Every plane, yours or the pool's. The pool's have data only at the times given above. */
    const ep_image *input_image;
    const ep_image *output_image;

    double sharpness; /* with ep_params.score, from a successful receive on */
} ep_frame;

/*
 * What a context runs on and what it has done. Under EP_DEVICE_AUTO, the device is the one for
 * frames that come as the latest did or, before any, by the first of ep_params.ways. The strings
 * last until ep_close(). Contexts that share a device also share its counts, except for max_frames
 * and copied_frames.
 */
typedef struct ep_info {
    const char *device_name;
    const char *backend;       /* "opencl" or "cpu" */
    const char *device_type;   /* "gpu", "cpu" or "other" */
    const char *variant;       /* the kernels or the instruction set in use; for people to read */
    const char *kernel_origin; /* of the first: "binary" or "source"; NULL for native code */
    const char *kernel_reason; /* why no stored binary could be used then; otherwise "" */
    char reason[256];          /* why this device; for people to read */
    const char *gpu_failure;   /* why EP_DEVICE_AUTO has left the GPU for good; otherwise "" */
    const char *governor;      /* the GPU's at open; "" if unknown */
    int threads;               /* with the default resolved, as are the next two */
    int max_frames;
    uint64_t memory_bytes;
    uint64_t buffers_created; /* a frame's planes count as one buffer */
    uint64_t peak_bytes;      /* the most of memory_bytes in use at once */
    double device_seconds;    /* time with at least one frame on the device */
    double peak_celsius;      /* NaN if no sensor could be read */
    double paced_seconds;     /* by which frames were spaced out, to stay below max_celsius */
    double paused_seconds;
    uint64_t pauses;
    int lowest_mhz; /* GPU clocks seen between batches; 0 if unknown */
    int highest_mhz;
    uint64_t throttled_batches; /* batches that began while the kernel was cooling the GPU */
    uint64_t opencl_frames;     /* frames that OpenCL has done */
    uint64_t copied_frames;     /* frames that had to be copied from or to the caller's memory */
    bool holds_lock;            /* this context, or one that it shares with, has the GPU lock */
    bool is_building;           /* the GPU is being got ready, which ep_close() would wait for */
    bool is_tuned;              /* the current filter runs with a result of `edgepipe tune` */
} ep_info;

/* The library's version, such as "1.2.3". */
EP_API const char *ep_version(void);

/* Sets the defaults. */
EP_API void ep_params_init(ep_params *params);

/*
 * Sets an option from text, as the command takes it: ep_params_set(&params, "canny", "50,150",
 * NULL). NULL sets its default. The text of a path or a name is not copied. If it fails, nothing
 * changes.
 */
EP_API EP_MUST_CHECK ep_status ep_params_set(ep_params *params, const char *name, const char *text,
                                             ep_error *error);

/* Every option, and then one whose name is NULL. */
EP_API const ep_option *ep_options(void);

/* Checks the values and whether they go together, as ep_open() does, and touches nothing. */
EP_API EP_MUST_CHECK ep_status ep_params_check(const ep_params *params, ep_error *error);

/*
 * Chooses the device, takes the lock, loads the kernels and sets the clocks. NULL params mean the
 * defaults. On failure *context is NULL and the board is as it was.
 *
 * EP_DEVICE_AUTO gives a GPU the frames that gain from it, as `edgepipe tune` has measured or else
 * as its kind suggests. Native code does the rest, and also takes over whenever the GPU lacks room,
 * fails, or is another program's: it waits for the lock only if lock_file or a clock is set. A
 * frame is then lost only if its input lay in the pool, and the driver will not give that back.
 */
EP_API EP_MUST_CHECK ep_status ep_open(const ep_params *params, ep_context **context,
                                       ep_error *error);

/*
 * Waits for the context's frames and for a build under way, frees all and sets *context to NULL.
 * Does nothing if it is NULL already. The last context on a device first restores the clocks, and
 * then drops the lock.
 */
EP_API void ep_close(ep_context **context);

/*
 * Changes the filter to that of `params`, whose other fields have no effect; NULL means the default
 * filter. Frames that were acquired earlier keep theirs. On any failure the old filter stays
 * usable.
 *
 * Another value of the gain or of any threshold takes microseconds. On OpenCL, turning one on or
 * off, or changing another option, may build or load kernels, while other threads go on filtering.
 * EP_DEVICE_AUTO returns at once, and native code does the frames until the kernels are ready.
 * The last eight builds stay in memory, so going back to one of those filters builds nothing.
 */
EP_API EP_MUST_CHECK ep_status ep_set_filter(ep_context *context, const ep_params *params,
                                             ep_error *error);

/*
 * Filters one frame between the caller's images, and touches no byte outside their rows. Native
 * code works on them where they lie, unless they overlap; then, and on OpenCL, they are
 * copied. Canny also takes a third of a byte a pixel from the pool's budget. The frame never
 * shows in ep_receive(). Where only frames from ep_acquire() could make room, it returns
 * EP_TIMEOUT: at once if they are all this context's, and otherwise when none has been released for
 * a second.
 */
EP_API EP_MUST_CHECK ep_status ep_process_image(ep_context *context, const ep_image *input,
                                                const ep_image *output, ep_error *error);

/* The same for grey pixels in and out, so not for gradients. */
EP_API EP_MUST_CHECK ep_status ep_process(ep_context *context, int width, int height,
                                          const uint8_t *input, size_t input_stride,
                                          uint8_t *output, size_t output_stride, ep_error *error);

/* The same for a filter with ep_params.score. */
EP_API EP_MUST_CHECK ep_status ep_score_image(ep_context *context, const ep_image *input,
                                              double *sharpness, ep_error *error);

/*
 * Takes a grey frame from the pool, waiting until ep_release() makes room. A frame that the whole
 * budget could not hold fails at once. `extra_bytes` of the budget are set aside until release,
 * for memory that the caller allocates to fill the frame, such as a decoder's.
 *
 * A thread that also receives should pass a timeout of 0 while it has frames outstanding, and
 * receive one on EP_TIMEOUT.
 *
 * While a call waits, at most eight later ones overtake it, and the rest wait behind it, even if
 * their frames would fit. So ask for a large frame with a long timeout, and not by polling. If no
 * frame is released for 0.2 s or more, others may pass, as they may hold the frames that it waits
 * for.
 */
EP_API EP_MUST_CHECK ep_status ep_acquire(ep_context *context, int width, int height,
                                          size_t extra_bytes, double timeout, ep_frame **frame,
                                          ep_error *error);

/*
 * The same for the caller's images, which it treats as ep_process_image() does. The structs are
 * copied, and their planes are borrowed from ep_submit() until ep_receive() gives the frame back or
 * ep_close() returns. Only a frame that is received is sure to have its output written. If an
 * image's first plane has neither data nor memory, or `output` is NULL, that side comes from the
 * pool.
 */
EP_API EP_MUST_CHECK ep_status ep_acquire_image(ep_context *context, const ep_image *input,
                                                const ep_image *output, size_t extra_bytes,
                                                double timeout, ep_frame **frame, ep_error *error);

/*
 * Hands an acquired frame to the device. It never waits for memory or for ep_receive(), only for a
 * hot board to cool. On failure the frame is still the caller's to release.
 */
EP_API EP_MUST_CHECK ep_status ep_submit(ep_context *context, ep_frame *frame, ep_error *error);

/* Ends the queue: ep_receive() returns EP_END after the frames of all earlier ep_submit() calls. */
EP_API void ep_finish(ep_context *context);

/*
 * Takes the oldest submitted frame once it is done. A frame that the device lost comes back too,
 * with EP_ERROR_DEVICE and no output, as does one whose dma-buf could not be synced, with
 * EP_ERROR_IO. With any other failure *frame is NULL.
 *
 * On OpenCL the calling thread does Canny's hysteresis, so several receivers can share that work.
 */
EP_API EP_MUST_CHECK ep_status ep_receive(ep_context *context, double timeout, ep_frame **frame,
                                          ep_error *error);

/* Returns an acquired or received frame to the pool. NULL is ignored. */
EP_API void ep_release(ep_context *context, ep_frame *frame);

/*
 * Prepares a whole dma-buf for use as planes of inputs or, if the descriptor allows writing, of
 * outputs. Do it once for each buffer, not for each frame. `descriptor` stays yours, and may be
 * closed at once. The memory serves any context, and any number of frames may read it at a time.
 * If a frame's input and output lie in one buffer, name it by its memory on both sides, and not by
 * an address on one.
 *
 * Arm's OpenCL driver lets kernels work on it directly, on the first device that meets it,
 * where each offset and stride is a multiple of 16 and no stride is negative. An output's rows must
 * also fill whole steps of 8 bytes, or of 16 where a pixel has several, and gy must directly follow
 * gx. Otherwise, and for Canny's output, the library maps and syncs it. So it does with a USB
 * camera's buffers, which a GPU would see stale, and with all where it cannot tell those from
 * others: without /proc, or before Linux 5.3.
 *
 * Whoever fills an input must have finished before the frame is submitted, and any access of your
 * own from the CPU needs DMA_BUF_IOCTL_SYNC.
 */
EP_API EP_MUST_CHECK ep_status ep_import_dmabuf(ep_context *context, int descriptor,
                                                ep_memory **memory, ep_error *error);

/*
 * Gives up the memory and sets *memory to NULL, before or after ep_close(). Frames that were
 * acquired with it keep it until their release. Does nothing if it is NULL already.
 */
EP_API void ep_memory_release(ep_memory **memory);

/* Never waits for the device. */
EP_API void ep_get_info(ep_context *context, ep_info *info);

/*
 * Restores the clocks now, even if other threads are stuck in the driver: for a program that is
 * about to die by a signal. It does so for all that share the device. Call it from a thread, not
 * from a signal handler.
 */
EP_API void ep_restore_clocks(ep_context *context);

#ifdef __cplusplus
}
#endif

#endif
