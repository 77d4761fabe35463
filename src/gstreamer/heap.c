#include "gstreamer/heap.h"

#include "base/dma_requests.h"
#include "gstreamer/bus.h"

#include <errno.h>
#include <fcntl.h>
#include <gst/allocators/allocators.h>
#include <gst/video/video.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    MOST_BUFFERS = 32, /* each takes descriptors, and a queue downstream may hold any number */
    ALIGNMENT = 16     /* of a row's bytes for a Mali, and of the rows too for Rockchip's encoder */
};

typedef struct GstEdgepipeHeap {
    GstDmaBufAllocator dmabufs;
    int file;
    atomic_int buffers;
} GstEdgepipeHeap;

typedef GstDmaBufAllocatorClass GstEdgepipeHeapClass;

GType gst_edgepipe_heap_get_type(void);
/* NOLINTNEXTLINE(performance-no-int-to-ptr): the cast is GLib's */
G_DEFINE_TYPE(GstEdgepipeHeap, gst_edgepipe_heap, GST_TYPE_DMABUF_ALLOCATOR)

/* It stays mapped, with the access of its first mapping, so that no frame pays for page faults. */
static GstMemory *wrap(GstAllocator *allocator, int file, gsize size)
{
    GstMemory *memory = gst_dmabuf_allocator_alloc_with_flags(allocator, file, size,
                                                              GST_FD_MEMORY_FLAG_KEEP_MAPPED);
    GstMapInfo map;
    if (!gst_memory_map(memory, &map, GST_MAP_READWRITE)) {
        gst_memory_unref(memory);
        return NULL;
    }
    gst_memory_unmap(memory, &map);
    return memory;
}

static void count_freed(void *heap, GstMiniObject *memory G_GNUC_UNUSED)
{
    ((GstEdgepipeHeap *)heap)->buffers--;
}

static GstMemory *allocate(GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
    GstEdgepipeHeap *heap = (GstEdgepipeHeap *)allocator;
    if (heap->buffers >= MOST_BUFFERS)
        return gst_allocator_alloc(NULL, size, params);
    ep_heap_allocation request = {.size = params->prefix + size + params->padding,
                                  .open_flags = O_RDWR | O_CLOEXEC};
    GstMemory *memory = ioctl(heap->file, EP_DMA_HEAP_ALLOCATE, &request) == 0
                            ? wrap(allocator, (int)request.file, (gsize)request.size)
                            : NULL;
    if (!memory) {
        GST_INFO("an output is plain memory, as the dma-heap gave none: %s", g_strerror(errno));
        return gst_allocator_alloc(NULL, size, params);
    }
    heap->buffers++;
    gst_mini_object_weak_ref(GST_MINI_OBJECT(memory), count_freed, heap);
    gst_memory_resize(memory, (gssize)params->prefix, size);
    return memory;
}

static void finalize(GObject *object)
{
    close(((GstEdgepipeHeap *)object)->file);
    G_OBJECT_CLASS(gst_edgepipe_heap_parent_class)->finalize(object);
}

static void gst_edgepipe_heap_init(GstEdgepipeHeap *self)
{
    GST_OBJECT_FLAG_UNSET(self, (guint)GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
}

static void gst_edgepipe_heap_class_init(GstEdgepipeHeapClass *class)
{
    GST_ALLOCATOR_CLASS(class)->alloc = allocate;
    G_OBJECT_CLASS(class)->finalize = finalize;
}

/* The system heap is cached, so it is as fast as plain memory for whatever reads it on the CPU. */
static GstAllocator *open_heap(const char *sysfs_root)
{
    g_autofree char *path =
        g_strconcat(sysfs_root ? sysfs_root : "/sys", "/../dev/dma_heap/system", NULL);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        GST_INFO("the outputs are plain memory: %s: %s", path, g_strerror(errno));
        return NULL;
    }
    GstEdgepipeHeap *heap = g_object_new(gst_edgepipe_heap_get_type(), NULL);
    heap->file = file;
    return gst_object_ref_sink(heap);
}

static void pad_planes(GstBufferPool *pool, GstCaps *caps, const GstVideoInfo *video)
{
    const guint width = (guint)video->width, height = (guint)video->height;
    GstVideoAlignment alignment = {.padding_right = -width % ALIGNMENT,
                                   .padding_bottom = -height % ALIGNMENT};
    GstStructure *config = gst_buffer_pool_get_config(pool);
    gst_buffer_pool_config_set_params(config, caps, (guint)video->size, 0, 0);
    gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
    gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
    gst_buffer_pool_config_set_video_alignment(config, &alignment);
    gst_buffer_pool_set_config(pool, config);
}

void heap_offer(GstQuery *query, const char *sysfs_root)
{
    /* A tee answers with neither a pool nor an allocator, but with what its branches need. */
    g_autoptr(GstBufferPool) offered_pool = NULL;
    g_autoptr(GstAllocator) offered_allocator = NULL;
    GstAllocationParams params = {0};
    guint size = 0, fewest = 0, most = 0;
    const bool has_counts = gst_query_get_n_allocation_pools(query) > 0,
               has_params = gst_query_get_n_allocation_params(query) > 0;
    if (has_counts)
        gst_query_parse_nth_allocation_pool(query, 0, &offered_pool, &size, &fewest, &most);
    if (has_params)
        gst_query_parse_nth_allocation_param(query, 0, &offered_allocator, &params);
    GstCaps *caps;
    GstVideoInfo video;
    gst_query_parse_allocation(query, &caps, NULL);
    if (offered_pool || offered_allocator || !gst_video_info_from_caps(&video, caps))
        return;
    g_autoptr(GstAllocator) heap = open_heap(sysfs_root);
    if (!heap)
        return;

    g_autoptr(GstBufferPool) pool = gst_video_buffer_pool_new();
    if (gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL))
        pad_planes(pool, caps, &video);
    size = MAX(size, (guint)video.size);
    if (has_counts)
        gst_query_set_nth_allocation_pool(query, 0, pool, size, fewest, most);
    else
        gst_query_add_allocation_pool(query, pool, size, fewest, most);
    if (has_params)
        gst_query_set_nth_allocation_param(query, 0, heap, &params);
    else
        gst_query_add_allocation_param(query, heap, &params);
}
