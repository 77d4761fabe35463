"""deploy.sh against an sshd on loopback, with this machine's build standing in for a board's."""

import getpass
import os
import socket
import subprocess

from harness import BUILD, IS_ROOT, SOURCE, tree, wait_until


def start_sshd(place):
    for key in "host", "user":
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", place / key],
                       check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    if IS_ROOT:
        os.makedirs("/run/sshd", exist_ok=True)
    log = place.put("sshd.log", "")
    place.processes.append(subprocess.Popen(["/usr/sbin/sshd", "-D", "-E", log, "-f", place.put(
        "sshd_config", f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {place / "host"}
        AuthorizedKeysFile {place / "user.pub"}
        PasswordAuthentication no
        StrictModes no
        UsePAM {"yes" if IS_ROOT else "no"}
        PidFile none
        SetEnv OCL_ICD_VENDORS={BUILD}/vendors XDG_CACHE_HOME={place / "board-cache"} \
            POCL_CACHE_DIR={SOURCE}/build/pocl-cache
        """)]))
    wait_until(lambda: "listening" in log.read_text())
    place.put("ssh_config", f"""
        Host board
        HostName 127.0.0.1
        Port {port}
        IdentityFile {place / "user"}
        UserKnownHostsFile {place / "known_hosts"}
        StrictHostKeyChecking accept-new
        BatchMode yes
        """)


def test_binaries_and_tuning_come_back_and_serve(place):
    start_sshd(place)
    subprocess.run(["cpack", "-G", "TGZ", "-B", place.root], cwd=BUILD, check=True)
    (tarball,) = place.root.glob("*.tar.gz")
    remote = place / "it's $(touch pwned) here"
    result = subprocess.run(
        [SOURCE / "scripts/deploy.sh", "-F", "ssh_config", "-p", tarball.name, "-d", remote,
         "-o", "back", f"{getpass.getuser()}@board", "--gain", "2", "--sysfs-root", place / "sys",
         "--state-dir", place / "state"],
        cwd=place.root, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr + (place / "sshd.log").read_text()
    assert "self-check   passed" in result.stdout and "Best on" in result.stdout
    assert (remote / "bin/edgepipe").exists()
    assert sorted(name.split(".")[1] for name in tree(place / "back")) == ["bin", "tuning"]

    place.put_pictures(1)
    report = place.run("run", "--gain", "2", "--binaries", "back", "--cache-dir", "empty", "in",
                       "out", device="opencl", env={"OCL_ICD_VENDORS": BUILD / "vendors"}).report
    assert report["kernels"]["origin"] == "binary"
