"""Boots what tests/board/build.sh made, and runs shell scripts in it as root."""

import itertools
import os
import re
import select
import shlex
import subprocess
import tarfile

from harness import SOURCE

BOARD = SOURCE / "build/virtual-board"
DISK_BYTES = 512 << 20
MKFS = {"vfat": ["mkfs.vfat"], "exfat": ["mkfs.exfat"], "ext4": ["mkfs.ext4", "-F"]}

# Whatever a test left behind goes: its processes, its disk, its files, its camera and the GPU's
# settings.
RESET = """
    kill -9 -1
    while ! umount /disk && grep -q ' /disk ' /proc/mounts; do sleep 0.1; done
    rmdir /sys/fs/cgroup/*/*/ /sys/fs/cgroup/*/
    rmmod virtual_gpu
    rmmod vivid
    rmmod governor_userspace
    rm -rf /tmp/* /run/edgepipe /run/lock/* /root/.cache
    mkdir -p /disk && mkdir -m 777 /tmp/work && modprobe -a governor_simpleondemand virtual_gpu
"""


class Guest:
    def __init__(self, root):
        self.share, self.disk = root / "share", root / "disk"
        self.share.mkdir()
        with open(self.disk, "wb") as disk:
            disk.truncate(DISK_BYTES)
        self.numbers = itertools.count()
        self.folder = "/"
        self.qemu = None

    def boot(self):
        self.qemu = subprocess.Popen(
            ["qemu-system-aarch64", "-M", "virt", "-cpu", "cortex-a72", "-smp", "2", "-m", "1024",
             "-nic", "none", "-display", "none", "-monitor", "none", "-serial", "stdio",
             "-no-reboot", "-kernel", BOARD / "vmlinuz", "-initrd", BOARD / "initrd.cpio",
             "-append", "console=ttyAMA0 loglevel=1 panic=-1 cryptomgr.notests",
             "-fsdev", f"local,id=share,path={self.share},security_model=none",
             "-device", "virtio-9p-device,fsdev=share,mount_tag=host",
             "-drive", f"if=none,id=disk,file={self.disk},format=raw,file.locking=off",
             "-device", "virtio-blk-device,drive=disk"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.await_status(300)

    def cut_power(self):
        """What the guest has not written to its disk yet is lost."""
        if self.qemu:
            self.qemu.kill()
            self.qemu.communicate()
        self.qemu = None

    def reset(self):
        if not self.qemu:
            self.boot()
        self.folder = "/"
        self.sh(RESET)
        self.folder = "/tmp/work"

    def await_status(self, seconds):
        console = b""
        while not (status := re.search(rb"status (\d+)\r?\n", console)):
            is_ready = select.select([self.qemu.stdout], [], [], seconds)[0]
            more = os.read(self.qemu.stdout.fileno(), 4096) if is_ready else b""
            if not more:
                self.cut_power()
                raise AssertionError(f"the guest gave no answer; its console showed {console}")
            console += more
        return int(status[1])

    def sh(self, script, code=0, seconds=300):
        """Runs in the working folder. Background jobs live on until the test ends."""
        name = str(next(self.numbers))
        (self.share / f"{name}.sh").write_text(f"cd {self.folder}\n{script}\n")
        self.qemu.stdin.write(f"{name}\n".encode())
        status = self.await_status(seconds)
        result = subprocess.CompletedProcess(script, status, *(
            (self.share / f"{name}.{stream}").read_text(errors="replace")
            for stream in ("out", "err")))
        assert code is None or status == code, f"{script}\ngave {status}:\n{result.stderr}"
        return result

    def put(self, name, data):
        (self.share / "file").write_bytes(data if isinstance(data, bytes) else str(data).encode())
        self.sh(f"mkdir -p {shlex.quote(os.path.dirname(name) or '.')} &&"
                f" cat /host/file >{shlex.quote(name)}")

    def get(self, name):
        self.sh(f"cat {shlex.quote(name)} >/host/file")
        return (self.share / "file").read_bytes()

    def tree(self, folder="."):
        """Every file under a folder, hidden ones too, with its bytes."""
        self.sh(f"tar -cf /host/file -C {shlex.quote(folder)} .")
        with tarfile.open(self.share / "file") as archive:
            return {os.path.normpath(member.name): archive.extractfile(member).read()
                    for member in archive if member.isfile()}

    def mount(self, kind, is_new=True):
        """The disk becomes the working folder. It is formatted first, unless `is_new` is false."""
        if is_new:
            subprocess.run([*MKFS[kind], self.disk], check=True, capture_output=True)
        self.sh(f"mount -t {kind} /dev/vda /disk")
        self.folder = "/disk"
