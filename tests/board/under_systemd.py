"""The files and commands of docs/board.md, cut from that page and run under Debian's systemd."""

import re
import subprocess

import pytest
from harness import SOURCE, encode, picture
from virtual_gpu import UNTOUCHED, Gpu, wait_for

MANUAL = (SOURCE / "docs/board.md").read_text()
FILES = {path: text for text, path in re.findall(r"^(# (/etc/\S+)\n.*?)^```", MANUAL, re.M | re.S)}
SUDO_LINE = re.search(r"^sudo .*edgepipe run .*", MANUAL, re.M)[0]
HOT, COOL = 82000, 40000

# The packages are only unpacked, so this stands in for their installation scripts.
INSTALL = """
    set -e
    chown -R 0:0 .
    mkdir -p proc sys dev run root srv/edges
    chmod 777 srv/edges
    ln -sf /run/lock var/lock
    cp usr/share/base-passwd/passwd.master etc/passwd
    cp usr/share/base-passwd/group.master etc/group
    echo render:x:105: >>etc/group
    printf '%s required pam_permit.so\\n' auth account session | tee etc/pam.d/other >etc/pam.d/sudo
    echo ID=debian >etc/os-release
    echo 0123456789abcdef0123456789abcdef >etc/machine-id
    cp /usr/bin/edgepipe usr/bin
    mount -t proc proc proc
    chroot . systemctl enable edgepipe
    chroot . systemctl mask getty.target
    umount proc
"""
# In namespaces of its own, systemd is process 1, and the guest's shell stays to watch it.
BOOT = """
    mkdir /sys/fs/cgroup/debian
    unshare --mount --pid --fork sh -c 'echo 0 >/sys/fs/cgroup/debian/cgroup.procs &&
        mount --move /disk / &&
        exec chroot . /lib/systemd/systemd --unit=multi-user.target --log-target=kmsg' &
    cat /dev/kmsg >/host/boot.log &
    until pidof systemd >/tmp/systemd.pid; do sleep 0.1; done
"""
IN_DEBIAN = "nsenter -t $(cat /tmp/systemd.pid) -m -p -r -w"
# Without a full path, busybox would run its own chroot.
AS_SERVICE_USER = f"{IN_DEBIAN} /usr/sbin/chroot --userspec=edgepipe --groups=video /"


@pytest.fixture(scope="module")
def gpu(machine):
    """Debian boots with the service enabled. The GPU is hot, so the service is found mid-run."""
    machine.reset()
    subprocess.run(["mkfs.ext4", "-qF", "-d", SOURCE / "build/systemd-root", machine.disk],
                   check=True)
    machine.mount("ext4", is_new=False)
    assert len(FILES) == 4
    for path, text in {**FILES, "/srv/photos/a.png": encode(picture())}.items():
        machine.put(f".{path}", text)
    machine.sh(INSTALL)
    gpu = Gpu(machine)
    gpu.rig(gpu_temp=HOT)
    machine.sh(BOOT)
    machine.folder = "/tmp/work"
    return gpu


def environment_once_changed(gpu):
    gpu.guest.sh(wait_for("grep -q 800 /sys/class/devfreq/*/min_freq", pause=1), seconds=900)
    variables = gpu.guest.sh("cat /proc/$(pidof edgepipe)/environ").stdout
    return dict(variable.split("=", 1) for variable in variables.split("\0") if variable)


def cool_until_done(gpu):
    gpu.rig(gpu_temp=COOL)
    gpu.guest.sh(wait_for("! pidof edgepipe"))


def test_the_service_starts_at_boot_and_undoes_its_own_kill(gpu):
    environment = environment_once_changed(gpu)
    assert environment["RUSTICL_ENABLE"] == "panfrost"
    gpu.guest.sh(f"{AS_SERVICE_USER} touch {environment['MESA_SHADER_CACHE_DIR']}/probe")
    properties = f"{IN_DEBIAN} systemctl show edgepipe --value -p"
    assert gpu.guest.sh(f"{properties} NRestarts").stdout == "0\n"

    gpu.guest.sh(f"{IN_DEBIAN} systemctl kill --signal KILL edgepipe")
    cool_until_done(gpu)
    assert gpu.clocks() == ("simple_ondemand", 800, 900)
    gpu.guest.sh(wait_for("test -e /disk/srv/edges/a.png", pause=1), seconds=900)
    cool_until_done(gpu)
    assert gpu.clocks() == UNTOUCHED
    assert gpu.guest.sh(f"{properties} ExecMainStatus").stdout == "0\n"


def test_the_rule_lets_the_group_restore_a_pinned_frequency(gpu):
    gpu.set("userspace", pinned=500)
    for _ in range(2):
        assert "warning" not in gpu.run("--governor simple_ondemand", prefix=AS_SERVICE_USER)
        assert (gpu.clocks()[0], gpu.pinned()) == ("userspace", 500)
    gpu.set("simple_ondemand")


def test_the_sudo_line_keeps_rusticls_gpu_and_gives_it_a_cache(gpu):
    gpu.rig(gpu_temp=HOT)
    gpu.guest.sh(f"{IN_DEBIAN} /usr/bin/env --chdir /srv HOME=/nonexistent {SUDO_LINE} &")
    environment = environment_once_changed(gpu)
    assert (environment["RUSTICL_ENABLE"], environment["HOME"]) == ("panfrost", "/root")
    cool_until_done(gpu)
    assert gpu.clocks() == UNTOUCHED
