"""sysfs trees laid out as the four SoCs' kernels lay them out. They are plain files."""

MHZ = 1000000
# The GPU's devfreq name, its steps as the kernel lists them, and the zone that throttles it.
SOCS = {
    "rk3576": ("27800000.gpu", range(300, 901, 100), "little-core-thermal"),
    "rk3576-mainline": ("27800000.gpu", [*range(300, 901, 100), 950], "gpu-thermal"),
    "rk3588": ("fb000000.gpu-mali", range(1000, 299, -100), "soc-thermal"),
    "rk3568": ("fde60000.gpu", [800, 700, 600, 400, 300, 200], "soc-thermal"),
    "rk3399": ("ff9a0000.gpu", [200, 297, 400, 500, 600, 800], "soc-thermal"),
}
ZONES = ["soc-thermal", "bigcore-thermal", "little-core-thermal", "npu-thermal", "gpu-thermal"]


class Board:
    def __init__(self, place, soc="rk3576", linked=True):
        """An unlinked board has no GPU driver bound."""
        self.place = place
        self.name, steps, self.throttler = SOCS[soc]
        self.lowest, self.highest = min(steps), max(steps)
        for entry in ["dmc", "27700000.npu", "27d00000.vop", self.name]:
            self.add_devfreq(entry, steps)
        for number, zone in enumerate(ZONES):
            if zone != "little-core-thermal" or soc.startswith("rk3576"):
                place.put(f"sys/class/thermal/thermal_zone{number}/type", zone + "\n")
                self.heat(zone, 40)
        for number, kind in enumerate(["cpufreq-cpu0", f"devfreq-{self.name}"]):
            place.put(f"sys/class/thermal/cooling_device{number}/type", kind + "\n")
            place.put(f"sys/class/thermal/cooling_device{number}/cur_state", "0\n")
        (self.zone("bigcore-thermal") / "cdev0").symlink_to("../cooling_device0")
        if linked:
            (self.zone(self.throttler) / "cdev2").symlink_to("../cooling_device1")

    def add_devfreq(self, entry, steps):
        files = {"governor": "simple_ondemand", "cur_freq": 400 * MHZ,
                 "available_governors": "userspace powersave performance simple_ondemand",
                 "available_frequencies": " ".join(str(step * MHZ) for step in steps),
                 "min_freq": self.lowest * MHZ, "max_freq": self.highest * MHZ}
        for name, value in files.items():
            self.place.put(f"sys/devices/platform/{entry}/devfreq/{entry}/{name}", f"{value}\n")
        link = self.place / "sys/class/devfreq" / entry
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(f"../../devices/platform/{entry}/devfreq/{entry}")

    def file(self, name):
        return self.place / "sys/class/devfreq" / self.name / name

    def zone(self, kind):
        return self.place / f"sys/class/thermal/thermal_zone{ZONES.index(kind)}"

    def heat(self, kind, celsius):
        text = celsius if isinstance(celsius, str) else f"{round(celsius * 1000)}\n"
        self.place.put("next-temp", text).replace(self.zone(kind) / "temp")

    def clocks(self):
        """The governor, and the limits in MHz."""
        low, high = (int(self.file(name).read_text()) // MHZ for name in ("min_freq", "max_freq"))
        return self.file("governor").read_text().strip(), low, high

    def untouched(self):
        return "simple_ondemand", self.lowest, self.highest
