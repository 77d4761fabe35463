#include "board/devfreq.h"

#include "base/wait.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char PINNED_FILE[] = "userspace/set_freq";
static const double UDEV_SECONDS = 5;

static ep_path file_of(const ep_devfreq *gpu, const char *file)
{
    return ep_path_of("%s/%s", gpu->folder.text, file);
}

/*
 * A GPU's name varies, as in 27800000.gpu and fb000000.gpu-panthor, and the memory, NPU and display
 * have entries in the same folder.
 */
static bool is_gpu(const char *class, const char *name)
{
    char compatible[256] = {0}; /* several strings, each with its own terminator */
    if (strstr(name, ".gpu"))
        return true;
    ep_read_text(ep_path_of("%s/%s/device/of_node/compatible", class, name).text, compatible,
                 sizeof compatible);
    return memmem(compatible, sizeof compatible, "mali", 4) != NULL;
}

static int compare_frequencies(const void *a, const void *b)
{
    const long long left = *(const long long *)a, right = *(const long long *)b;
    return (left > right) - (left < right);
}

static void read_offers(ep_devfreq *gpu)
{
    char text[1024];
    ep_read_text(file_of(gpu, "available_governors").text, gpu->governors, sizeof gpu->governors);
    ep_read_text(file_of(gpu, "available_frequencies").text, text, sizeof text);
    for (char *next = text; gpu->frequency_count < EP_MAX_FREQUENCIES;) {
        const long long hertz = strtoll(next, &next, 10);
        if (hertz <= 0)
            break;
        gpu->frequencies[gpu->frequency_count++] = hertz;
    }
    qsort(gpu->frequencies, (size_t)gpu->frequency_count, sizeof(long long), compare_frequencies);
}

void ep_devfreq_find(const char *sysfs_root, ep_devfreq *gpu)
{
    const ep_path class = ep_path_of("%s/class/devfreq", sysfs_root);
    memset(gpu, 0, sizeof *gpu);
    DIR *listing = opendir(class.text);
    if (!listing)
        return;
    for (const struct dirent *entry; !gpu->name[0] && (entry = readdir(listing));) {
        if (entry->d_name[0] == '.' || !is_gpu(class.text, entry->d_name))
            continue;
        snprintf(gpu->name, sizeof gpu->name, "%s", entry->d_name);
        gpu->folder = ep_path_of("%s/%s", class.text, gpu->name);
        read_offers(gpu);
    }
    closedir(listing);
}

bool ep_devfreq_offers_governor(const ep_devfreq *gpu, const char *governor)
{
    char words[sizeof gpu->governors];
    ep_read_text(file_of(gpu, "available_governors").text, words, sizeof words);
    for (char *rest = words, *word; (word = strsep(&rest, " "));)
        if (*word && strcmp(word, governor) == 0)
            return true;
    return false;
}

void ep_devfreq_governor(const ep_devfreq *gpu, char governor[EP_GOVERNOR_SIZE])
{
    governor[0] = '\0';
    if (gpu->name[0])
        ep_read_text(file_of(gpu, "governor").text, governor, EP_GOVERNOR_SIZE);
}

long long ep_devfreq_read(const ep_devfreq *gpu, const char *file)
{
    long long hertz;
    return gpu->name[0] && ep_read_integer(file_of(gpu, file).text, &hertz) ? hertz : 0;
}

long long ep_devfreq_loosest(const ep_devfreq *gpu, ep_limit limit)
{
    return gpu->frequencies[limit == EP_MIN_FREQ ? 0 : EP_MAX(gpu->frequency_count - 1, 0)];
}

bool ep_devfreq_is_limiting(const ep_devfreq *gpu, ep_limit limit, long long hertz)
{
    const long long loosest = ep_devfreq_loosest(gpu, limit);
    return limit == EP_MIN_FREQ ? hertz > loosest : hertz < loosest;
}

long long ep_devfreq_limit(const ep_devfreq *gpu, ep_limit limit)
{
    /* Older kernels show 0 for no limit. */
    const long long hertz = ep_devfreq_read(gpu, ep_limit_file(limit));
    return hertz > 0 ? hertz : ep_devfreq_loosest(gpu, limit);
}

static ep_status refuse(const char *path, ep_error *error)
{
    const bool is_forbidden = errno == EACCES || errno == EPERM;
    return ep_fail(error, EP_ERROR_CLOCK, "cannot write %s: %s%s", path, strerror(errno),
                   is_forbidden ? "; run as root (sudo), or let your group write it with the udev "
                                  "rule in the manual's page on boards"
                                : "");
}

static ep_status check_access(const ep_devfreq *gpu, const char *file, ep_error *error)
{
    const ep_path path = file_of(gpu, file);
    return faccessat(AT_FDCWD, path.text, W_OK, AT_EACCESS) == 0 ? EP_OK : refuse(path.text, error);
}

ep_status ep_devfreq_check_access(const ep_devfreq *gpu, const ep_clocks *clocks, ep_error *error)
{
    if (clocks->governor[0])
        EP_TRY(check_access(gpu, "governor", error));
    for (ep_limit limit = 0; limit < EP_LIMIT_COUNT; limit++)
        if (clocks->limits[limit])
            EP_TRY(check_access(gpu, ep_limit_file(limit), error));
    return EP_OK;
}

ep_status ep_devfreq_read_pinned(const ep_devfreq *gpu, long long *hertz, ep_error *error)
{
    ep_error cause;
    *hertz = ep_devfreq_read(gpu, PINNED_FILE);
    if (*hertz && access(file_of(gpu, "uevent").text, F_OK) == 0 &&
        check_access(gpu, "uevent", &cause) != EP_OK)
        return ep_fail(error, EP_ERROR_CLOCK,
                       "the governor is not changed, because %s could not be restored: %s",
                       PINNED_FILE, cause.message);
    return EP_OK;
}

static ep_status write_line(const ep_devfreq *gpu, const char *file, const char *value,
                            ep_error *error)
{
    const ep_path path = file_of(gpu, file);
    char line[EP_GOVERNOR_SIZE + 1];
    const ssize_t length = snprintf(line, sizeof line, "%s\n", value);
    const int target = open(path.text, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (target < 0)
        return refuse(path.text, error);
    const ep_status status =
        write(target, line, (size_t)length) == length ? EP_OK : refuse(path.text, error);
    close(target);
    return status;
}

static ep_status write_hertz(const ep_devfreq *gpu, const char *file, long long hertz,
                             ep_error *error)
{
    char value[24];
    snprintf(value, sizeof value, "%lld", hertz);
    return write_line(gpu, file, value, error);
}

ep_status ep_devfreq_set_governor(const ep_devfreq *gpu, const char *governor, ep_error *error)
{
    return write_line(gpu, "governor", governor, error);
}

ep_status ep_devfreq_set_limit(const ep_devfreq *gpu, ep_limit limit, long long hertz,
                               ep_error *error)
{
    return write_hertz(gpu, ep_limit_file(limit), hertz, error);
}

/*
 * The kernel makes this file anew, for root alone, whenever the userspace governor is chosen, and
 * does not tell udev. An event on the device has udev apply its rules again.
 */
static ep_status set_pinned(const ep_devfreq *gpu, long long hertz, ep_error *error)
{
    if (check_access(gpu, PINNED_FILE, NULL) != EP_OK &&
        write_line(gpu, "uevent", "change", NULL) == EP_OK) {
        const double deadline = ep_deadline(UDEV_SECONDS);
        const ep_hooks never_cancelled = {0};
        while (check_access(gpu, PINNED_FILE, NULL) != EP_OK)
            if (ep_pause(deadline, &never_cancelled, NULL) != EP_OK)
                break;
    }
    return write_hertz(gpu, PINNED_FILE, hertz, error);
}

ep_status ep_devfreq_set(const ep_devfreq *gpu, const ep_clocks *clocks, ep_error *error)
{
    const long long min = clocks->limits[EP_MIN_FREQ], max = clocks->limits[EP_MAX_FREQ];
    int failures = 0;
    /* Older kernels refuse a minimum above the maximum, even for a moment. */
    if (min && max)
        failures += ep_devfreq_set_limit(gpu, EP_MIN_FREQ, gpu->frequencies[0], error) != EP_OK;
    if (max)
        failures += ep_devfreq_set_limit(gpu, EP_MAX_FREQ, max, error) != EP_OK;
    if (min)
        failures += ep_devfreq_set_limit(gpu, EP_MIN_FREQ, min, error) != EP_OK;
    if (clocks->governor[0])
        failures += ep_devfreq_set_governor(gpu, clocks->governor, error) != EP_OK;
    if (clocks->pinned)
        failures += set_pinned(gpu, clocks->pinned, error) != EP_OK;
    return failures ? EP_ERROR_CLOCK : EP_OK;
}
