"""Work over ssh, against sshd on loopback. This machine's build stands in for a board's."""

import getpass
import json
import os
import socket
import subprocess

from harness import BUILD, IS_ROOT, SOURCE, Place, encode, picture, tree, wait_until
from recipes import recipes, with_stand_ins


def start_sshd(place, host="board"):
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
        ForceCommand PATH={place / "bin"}:$PATH; eval "$SSH_ORIGINAL_COMMAND"
        """)]))
    wait_until(lambda: "listening" in log.read_text())
    place.put("ssh_config", f"""
        Host {host}
        HostName 127.0.0.1
        Port {port}
        IdentityFile {place / "user"}
        UserKnownHostsFile {place / "known_hosts"}
        StrictHostKeyChecking accept-new
        BatchMode yes
        """)


def test_the_manuals_job_on_two_boards(place):
    boards = [Place(place / name) for name in ("board1", "board2")]
    for board in boards:
        board.processes = place.processes
        board.put("bin/edgepipe", f"""#!/bin/sh
            exec {BUILD}/edgepipe "$@" --device cpu --sysfs-root {place / "sys"} \\
                --state-dir {place / "state"} --report {board.root}/report-$$""").chmod(0o755)
        start_sshd(board, board.root.name)
    config = place.put("hosts", "".join((board / "ssh_config").read_text() for board in boards))
    for number in range(1200):
        place.put(f"photos/day {number % 7}/it's\n$({number}).png", encode(picture(number, 9, 9)))
    (line,) = recipes("folders.md")["Lists, and more than one board"]
    subprocess.run(with_stand_ins(line, {"/data": str(place.root)}), shell=True, check=True,
                   env={**os.environ, "PARALLEL_SSH": f"ssh -F {config}",
                        "PARALLEL_HOME": str(place.root)})
    place.check_outputs(1200, "photos", "edges")
    assert all(list(board.root.glob("report-*")) for board in boards)


def deploy(place, remote, *options):
    start_sshd(place)
    subprocess.run(["cpack", "-G", "TGZ", "-B", place.root], cwd=BUILD, check=True)
    (tarball,) = place.root.glob("*.tar.gz")
    result = subprocess.run(
        [SOURCE / "scripts/deploy.sh", "-F", "ssh_config", "-p", tarball.name, "-d", remote,
         "-o", "back", "-r", "reports/board.json", "-s", "0.05", f"{getpass.getuser()}@board",
         "--sysfs-root", place / "sys", "--state-dir", place / "state", *options],
        cwd=place.root, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    return result, json.loads((place / "reports/board.json").read_text())


def test_the_report_of_a_board_that_fails_comes_back_too(place):
    result, report = deploy(place, place / "remote", "--device", "gpu")
    assert result.returncode == 3 and "GPU" in report["error"] and not tree(place / "back")


def test_binaries_and_tuning_come_back_and_serve(place):
    remote = place / "it's $(touch pwned) here"
    result, report = deploy(place, remote, "--gain", "2")
    assert "passed" in {claim["result"] for claim in report["doctor"]["claims"]}
    assert result.returncode == 0, result.stderr + (place / "sshd.log").read_text()
    assert "self-check   passed" in result.stdout and "Best on" in result.stdout
    assert (remote / "bin/edgepipe").exists()
    assert sorted(name.split(".")[1] for name in tree(place / "back")) == ["bin", "tuning"]

    place.put_pictures(1)
    report = place.run("run", "--gain", "2", "--binaries", "back", "--cache-dir", "empty", "in",
                       "out", device="opencl", env={"OCL_ICD_VENDORS": BUILD / "vendors"}).report
    assert report["kernels"]["origin"] == "binary"
