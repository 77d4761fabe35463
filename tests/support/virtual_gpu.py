"""The virtual board's GPU, as tests set it up and read it. Frequencies are in MHz."""

import json

from boards import MHZ

DEVFREQ = "/sys/class/devfreq/27800000.gpu"
PARAMETERS = "/sys/module/virtual_gpu/parameters"
COOLING_STATE = "/sys/class/thermal/thermal_zone1/cdev0/cur_state"
UNTOUCHED = ("simple_ondemand", 300, 900)


def wait_for(condition, pause=0.1):
    """Shell code that waits until a command succeeds, and fails if it never does."""
    return f"(for _ in $(seq 600); do {condition} && exit; sleep {pause}; done; exit 1)"


def state_for(cap):
    return (900 - cap) // 100


class Gpu:
    def __init__(self, guest):
        self.guest = guest

    def set(self, governor=None, pinned=None, **limits):
        """As an administrator would; the limits are min_freq and max_freq."""
        values = {"governor": governor, "userspace/set_freq": pinned and pinned * MHZ,
                  **{name: mhz * MHZ for name, mhz in limits.items()}}
        self.guest.sh("set -e\n" + "".join(f"echo {value} >{DEVFREQ}/{name}\n"
                                           for name, value in values.items() if value))
        self.rig(written="")

    def rig(self, **parameters):
        self.guest.sh(" && ".join(f"echo {value} >{PARAMETERS}/{name}"
                                  for name, value in parameters.items()))

    def cap(self, mhz):
        """Takes the cooling device from the kernel's control, and sets it. 900 is no cap."""
        self.guest.sh("echo disabled >/sys/class/thermal/thermal_zone1/mode &&"
                      f" echo {state_for(mhz)} >{COOLING_STATE}")

    def clocks(self):
        """The governor, and the limits in effect."""
        governor, low, high = self.guest.sh(
            f"cd {DEVFREQ} && cat governor min_freq max_freq").stdout.split()
        return governor, int(low) // MHZ, int(high) // MHZ

    def pinned(self):
        return int(self.guest.get(f"{DEVFREQ}/userspace/set_freq")) // MHZ

    def written(self):
        """The files that were written since set()."""
        return self.guest.get(f"{PARAMETERS}/written").decode().split()

    def records(self):
        return self.guest.sh("ls -A /run/edgepipe").stdout.split()

    def run(self, options="", code=0, prefix=""):
        """Filters one frame, and gives the messages."""
        return self.guest.sh(f"echo | {prefix} edgepipe stream --device cpu --size 1x1"
                             f" {options} >/dev/null", code).stderr

    def hold(self, options=""):
        """Starts a stream and leaves it open, once a frame has shown that it is under way."""
        self.guest.sh(f"""
            rm -f frames edges status; mkfifo frames
            sleep 1000 >frames & echo $! >feeder
            (edgepipe stream --device cpu --size 1x1 --report report {options} \
                <frames >edges 2>messages; echo $? >status) &
            echo >frames
            {wait_for("test -s edges -o -s status")} && test -s edges""")

    def finish(self, code=0, signal=None):
        """Ends the open stream, and gives its messages."""
        stop = f"killall -{signal} edgepipe" if signal else "kill $(cat feeder)"
        result = self.guest.sh(f"{stop}; {wait_for('test -s status')}; kill $(cat feeder);"
                               " cat messages; exit $(cat status)", code)
        return result.stdout

    def report(self):
        return json.loads(self.guest.get("report"))
