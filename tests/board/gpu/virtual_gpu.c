/*
 * An RK3576's GPU as far as sysfs shows it: a clock with seven steps, its cooling device, and two
 * thermal zones. It computes nothing. All behaviour comes from the kernel's own devfreq and thermal
 * code. The parameters are in /sys/module/virtual_gpu/parameters.
 */
#include <linux/devfreq.h>
#include <linux/devfreq_cooling.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/pm_opp.h>
#include <linux/pm_qos.h>
#include <linux/sched/signal.h>
#include <linux/thermal.h>

#define MHZ 1000000UL

enum {
    GPU_ZONE,
    THROTTLING_ZONE,
    ZONE_COUNT,
};

static int millidegrees[ZONE_COUNT] = {40000, 40000};
module_param_named(gpu_temp, millidegrees[GPU_ZONE], int, 0644);
module_param_named(little_core_temp, millidegrees[THROTTLING_ZONE], int, 0644);

/* While this is not 0, reading either sensor fails with it. */
static int sensor_errno;
module_param(sensor_errno, int, 0644);

static struct platform_device *gpu;
static struct devfreq *devfreq;
static struct thermal_cooling_device *cooler;
static struct thermal_zone_device *zones[ZONE_COUNT];
static unsigned long hertz = 300 * MHZ;

/* A cap that no cooling device shows, like the one that Rockchip's kernel puts on a hot RK3588. */
static struct dev_pm_qos_request driver_cap;

static int set_driver_cap(const char *text, const struct kernel_param *parameter)
{
    int mhz;
    if (kstrtoint(text, 10, &mhz) != 0)
        return -EINVAL;
    return min(dev_pm_qos_update_request(&driver_cap, mhz * 1000), 0);
}

static const struct kernel_param_ops DRIVER_CAP_CALLS = {.set = set_driver_cap};
module_param_cb(driver_cap_mhz, &DRIVER_CAP_CALLS, NULL, 0200);

/* The names of the clock's files, in the order in which they were written. */
static char written[1024];
module_param_string(written, written, sizeof written, 0644);

/* Counts the writes down. The process that makes the last one dies by SIGKILL right after it. */
static int writes_until_kill;
module_param(writes_until_kill, int, 0644);

/* Runs before each write to a device's file, whose first arguments are the device and the file. */
static int note_write(struct kprobe *probe, struct pt_regs *registers)
{
    const struct attribute *file = (void *)regs_get_kernel_argument(registers, 1);
    if ((void *)regs_get_kernel_argument(registers, 0) != &devfreq->dev.kobj)
        return 0;
    strlcat(written, file->name, sizeof written);
    strlcat(written, " ", sizeof written);
    if (writes_until_kill > 0 && --writes_until_kill == 0)
        send_sig(SIGKILL, current, 1);
    return 0;
}

static struct kprobe write_probe = {.symbol_name = "dev_attr_store", .pre_handler = note_write};

static int set_clock(struct device *device, unsigned long *wanted, u32 flags)
{
    struct dev_pm_opp *step = devfreq_recommended_opp(device, wanted, flags);
    if (IS_ERR(step))
        return PTR_ERR(step);
    dev_pm_opp_put(step);
    hertz = *wanted;
    return 0;
}

static int get_clock(struct device *device, unsigned long *now)
{
    *now = hertz;
    return 0;
}

/* The GPU is always idle, so simple_ondemand chooses the lowest clock that is allowed. */
static int get_load(struct device *device, struct devfreq_dev_status *status)
{
    *status = (struct devfreq_dev_status){.total_time = 100, .current_frequency = hertz};
    return 0;
}

static struct devfreq_dev_profile profile = {.initial_freq = 300 * MHZ,
                                             .polling_ms = 50,
                                             .target = set_clock,
                                             .get_cur_freq = get_clock,
                                             .get_dev_status = get_load};

static int read_sensor(struct thermal_zone_device *zone, int *reading)
{
    *reading = *(int *)zone->devdata;
    return -sensor_errno;
}

static struct thermal_trip trips[] = {{.temperature = 85000, .type = THERMAL_TRIP_PASSIVE}};

static int get_trip_type(struct thermal_zone_device *zone, int trip, enum thermal_trip_type *type)
{
    *type = trips[trip].type;
    return 0;
}

static int get_trip_temp(struct thermal_zone_device *zone, int trip, int *temperature)
{
    *temperature = trips[trip].temperature;
    return 0;
}

static struct thermal_zone_device_ops sensor = {
    .get_temp = read_sensor, .get_trip_type = get_trip_type, .get_trip_temp = get_trip_temp};

static int add_clock(void)
{
    unsigned long mhz;
    gpu = platform_device_register_simple("27800000.gpu", PLATFORM_DEVID_NONE, NULL, 0);
    if (IS_ERR(gpu))
        return PTR_ERR(gpu);
    for (mhz = 300; mhz <= 900; mhz += 100)
        dev_pm_opp_add(&gpu->dev, mhz * MHZ, 800000);
    devfreq = devfreq_add_device(&gpu->dev, &profile, DEVFREQ_GOV_SIMPLE_ONDEMAND, NULL);
    if (IS_ERR(devfreq))
        return PTR_ERR(devfreq);
    dev_pm_qos_add_request(&gpu->dev, &driver_cap, DEV_PM_QOS_MAX_FREQUENCY,
                           PM_QOS_MAX_FREQUENCY_DEFAULT_VALUE);
    cooler = devfreq_cooling_register(devfreq);
    return PTR_ERR_OR_ZERO(cooler);
}

/* As in Rockchip's kernel, it is not the GPU's own zone that throttles it. */
static int add_zones(void)
{
    static const char *const TYPES[ZONE_COUNT] = {"gpu-thermal", "little-core-thermal"};
    static struct thermal_zone_params governed = {.governor_name = "step_wise", .no_hwmon = true};
    int i;
    for (i = 0; i < ZONE_COUNT; i++) {
        zones[i] = thermal_zone_device_register_with_trips(
            TYPES[i], trips, ARRAY_SIZE(trips), 0, &millidegrees[i], &sensor, &governed, 100, 100);
        if (IS_ERR(zones[i]))
            return PTR_ERR(zones[i]);
        thermal_zone_device_enable(zones[i]);
    }
    return thermal_zone_bind_cooling_device(zones[THROTTLING_ZONE], 0, cooler, THERMAL_NO_LIMIT,
                                            THERMAL_NO_LIMIT, THERMAL_WEIGHT_DEFAULT);
}

static int __init add_gpu(void)
{
    int failure = add_clock();
    if (!failure)
        failure = add_zones();
    return failure ? failure : register_kprobe(&write_probe);
}

static void __exit remove_gpu(void)
{
    unregister_kprobe(&write_probe);
    thermal_zone_unbind_cooling_device(zones[THROTTLING_ZONE], 0, cooler);
    thermal_zone_device_unregister(zones[THROTTLING_ZONE]);
    thermal_zone_device_unregister(zones[GPU_ZONE]);
    devfreq_cooling_unregister(cooler);
    dev_pm_qos_remove_request(&driver_cap);
    devfreq_remove_device(devfreq);
    dev_pm_opp_remove_all_dynamic(&gpu->dev);
    platform_device_unregister(gpu);
}

module_init(add_gpu);
module_exit(remove_gpu);
/* The kernel lets only modules with a GPL-compatible licence call its thermal code. */
MODULE_LICENSE("Dual MIT/GPL");
