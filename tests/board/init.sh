#!/bin/busybox sh
# shellcheck shell=dash
# The virtual board's first process. It runs each script that the host names on the console.
/bin/busybox --install -s /bin
export PATH=/usr/bin:/bin HOME=/root
mkdir -p /proc /sys /dev /host /root /run/lock /tmp /var
ln -s /run/lock /var/lock
chmod 1777 /run/lock /tmp
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t cgroup2 cgroup2 /sys/fs/cgroup
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
echo /bin/modprobe >/proc/sys/kernel/modprobe
modprobe -a virtio_mmio 9pnet_virtio 9p virtio_blk
mount -t 9p -o trans=virtio,msize=512000 host /host

stty -echo
echo "status 0"
while read -r name; do
    sh "/host/$name.sh" </dev/null >"/host/$name.out" 2>"/host/$name.err"
    echo "status $?"
done
