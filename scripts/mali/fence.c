/* Preloaded beside Mesa's no-op Mali driver, which cannot export the fences that Rusticl wants. */
#include <fcntl.h>

__attribute__((visibility("default"))) int drmSyncobjExportSyncFile(int device, unsigned handle,
                                                                    int *fence);

int drmSyncobjExportSyncFile(int device, unsigned handle, int *fence)
{
    (void)device, (void)handle;
    *fence = open("/dev/null", O_RDONLY);
    return *fence < 0;
}
