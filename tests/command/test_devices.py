"""Choosing a device, and what `doctor` says of them."""

import fcntl

import pytest
from boards import Board
from harness import encode, picture, tree

NO_LIBRARY = {"EDGEPIPE_OPENCL_LIBRARY": "/nonexistent/libOpenCL.so"}


@pytest.mark.parametrize("platforms, device, chosen", [
    ("cpu,discrete,mali", "auto", "Mali-G52 r1p0"), ("cpu,discrete", "gpu", "Discrete Card"),
    ("cpu,adreno", "opencl", "QUALCOMM"), ("cpu", "opencl", "posing-cpu"),
    ("mali,cpu", "opencl:1", "posing-cpu"), ("broken,mali", "gpu", "Mali"),
    ("cpu", "auto", "native"), ("none", "auto", "native"), ("cpu", "gpu", None),
    ("mali", "opencl:1", None), ("broken", "opencl", None)])
def test_choice(place, platforms, device, chosen):
    place.put_pictures(1)
    result = place.run("run", "in", "out", device=device, driver={"platforms": platforms},
                       code=0 if chosen else 3)
    place.check_outputs(1 if chosen else 0)
    name = result.report["device"]["name"]
    assert name.startswith(chosen) if chosen else name is None
    assert ("using native code" in result.messages) == (chosen == "native")
    assert ("CL_OUT_OF_HOST_MEMORY (-6)" in result.messages) == ("broken" in platforms)


def test_no_library_is_needed_and_cpu_never_loads_one(place):
    place.put_pictures(1)
    assert "no OpenCL library" in place.run("run", "in", "out", device="auto",
                                            env=NO_LIBRARY).messages
    place.run("run", "in", "out", device="opencl", env=NO_LIBRARY, code=3)
    assert place.run("run", "in", "out", "--device", "cpu", driver={}).counters.calls == 0


def test_libmali_is_used_without_a_vendor_file(place):
    place.put_pictures(1)
    (place / "libmali.so.1").symlink_to(place.program("libtest_driver.so", False))
    result = place.run("run", "--no-lock", "in", "out", device="gpu",
                       env={"LD_LIBRARY_PATH": place.root})
    assert result.report["device"]["name"] == "Mali-G52 r1p0"


def test_a_hung_platform_query_is_given_up(place):
    place.put_pictures(1)
    options = ["run", "--build-timeout", "0.5", "in", "out"]
    driver = {"hang": "clGetPlatformIDs:1"}
    assert "listing devices" in place.run(*options, driver=driver, code=3).messages
    assert place.run(*options, driver=driver, device="auto").report["device"]["backend"] == "cpu"


def test_shared_memory_is_mapped_and_never_copied(place):
    place.put_pictures(20)
    counters = place.run("run", "in", "out", driver={}).counters
    place.check_outputs(20)
    assert counters.transfers == 0 and counters.maps >= 40 and counters.objects == 0
    assert counters.inputs_read_back == 0
    assert place.run("run", "in", "out", driver={"platforms": "discrete"}).counters.transfers == 40


def test_mesas_copies_of_the_planes_are_counted(place):
    place.put("in/a.png", encode(picture(0, 640, 100)))
    result = place.run("run", "in", "out", driver={"platforms": "panfrost", "release": "25.0.7"})
    place.check_outputs(1)
    assert result.report["pool"]["peak_bytes"] >= 4 * 64000
    assert result.counters.maps == 1, "only the known frame is mapped"


@pytest.mark.parametrize("limit", [1, 24])
def test_groups_respect_the_kernels_own_limit(place, limit):
    place.put_pictures(2)
    place.run("run", "in", "out", driver={"max_group": limit})
    place.check_outputs(2)


@pytest.mark.parametrize("cores, strips", [(1, 5), (3, 2), (10, 1), (9999, 5)])
def test_a_large_frame_goes_in_strips(place, cores, strips):
    for name, side in ("small", 1000), ("large", 4000):
        place.put(f"{name}/a.png", encode(picture(0, side, side)))
    small, large = (place.run("run", name, "out", driver={"cores": cores}).counters.launches
                    for name in ("small", "large"))
    place.check_outputs(1, inputs="large")
    assert large - small == strips - 1


@pytest.mark.parametrize("options", ["", "--sigma 3 --edges l2", "--gain 64", "--threshold 250",
                                     "--gain 1/256"])
def test_a_device_that_computes_wrong_pixels_is_never_used(place, options):
    place.put_pictures(2)
    line, wrong = ["run", "--cache-dir", "cache", *options.split(), "in"], {"skip_group": 16}
    assert "wrong pixels" in place.run(*line, "named", driver=wrong, code=3).report["error"]
    assert not tree(place / "named") and not tree(place / "cache")
    result = place.run(*line, "auto", driver=wrong, device="auto")
    assert "using native code" in result.messages and "wrong pixels" in result.messages
    place.run(*line, "native")
    assert tree(place / "auto") == tree(place / "native")


def test_kernels_from_a_binary_are_checked_too(place):
    place.put_pictures(1)
    place.run("precompile", "--cache-dir", "cache", "binaries", driver={})
    result = place.run("run", "--cache-dir", "cache", "in", "out", driver={"fault": 1})
    assert result.counters.binaries_seen == 1 and result.report["kernels"]["origin"] == "source"
    assert "wrong pixels" in result.report["kernels"]["reason"]
    place.check_outputs(1)


def test_a_mesa_that_crashes_on_mali_is_passed_over(place):
    place.put_pictures(1)
    old = {"platforms": "panfrost", "release": "22.3.6", "crash": "clBuildProgram:1"}
    result = place.run("run", "in", "out", device="auto", driver=old)
    assert result.report["device"]["backend"] == "cpu" and "Mesa 25.0 works" in result.messages
    assert "Mesa 25.0 works" in place.run("run", "in", "out", driver=old, code=3).messages
    assert "backports" in doctor(place, driver=old)[1]["no_gpu"][0]["fix"]
    place.run("run", "in", "out", driver={"platforms": "panfrost", "release": "25.0.7-2"})


def test_a_driver_that_starts_slowly_is_not_taken_for_hung(place):
    place.put_pictures(1)
    run = place.start("run", "in", "out", device="auto", driver={"busy": 12})
    vendor = place.start("doctor", "--build-timeout", "11", "--no-lock", driver={"busy": 60})
    assert "would use Mali" in doctor(place, driver={"busy": 12})[0]
    assert run.finish().report["device"]["backend"] == "opencl"
    (entry,) = vendor.finish(3).report["doctor"]["no_gpu"]
    assert "still computing" in entry["cause"] and "hangs" not in entry["cause"]


def doctor(place, code=0, **settings):
    (place / "sys").mkdir(exist_ok=True)
    result = place.run("doctor", "--device", "auto", "--lock-file", "gpu.lock",
                       *settings.pop("options", []), code=code, **settings)
    return result.output.decode(), result.report["doctor"]


def test_doctor_describes_a_board_and_never_waits_for_the_lock(place):
    Board(place).heat("little-core-thermal", 91.5)
    with open(place / "gpu.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        text, findings = doctor(place, driver={"platforms": "cpu,mali,adreno,powervr"})
    assert [(device["family"], device["type"], device["self_check"])
            for device in findings["devices"]] == [
        ("other", "cpu", "passed"), ("Mali", "gpu", "passed"), ("Adreno", "gpu", "passed"),
        ("PowerVR", "gpu", "passed")]
    for fact in ["opencl:1  Mali-G52", "work-group 384", "cl_arm_import_memory_dma_buf", "400 MHz",
                 "27800000.gpu", "91.5 C", "held by", "binaries", "would use Mali-G52"]:
        assert fact in text
    assert "no_gpu" not in findings


def test_doctor_checks_pixels_through_a_dma_heap(place):
    settings = {"driver": {"platforms": "mali,discrete"}, "rigged": True}
    text, findings = doctor(place, **settings)
    assert "cannot open /dev/dma_heap/system" in text and findings["native_dma_buf"] is None
    place.put("dev/dma_heap/system", "")
    text, findings = doctor(place, **settings)
    checks = [*(device["dma_buf"] for device in findings["devices"]), findings["native_dma_buf"]]
    assert checks == [{"check": "passed", "copied": copied} for copied in (False, True, False)]


@pytest.mark.parametrize("driver, verdict", [({"stale_imports": 1}, "wrong pixels"),
                                             ({"crash": "clImportMemoryARM:1"}, "crashed")])
def test_doctor_notices_a_faulty_import(place, driver, verdict):
    place.put("dev/dma_heap/system", "")
    text, findings = doctor(place, driver=driver, rigged=True, code=3)
    (mali,) = findings["devices"]
    assert mali["self_check"] == "passed" and verdict in mali["dma_buf"]["check"]
    assert "do not import buffers" in text and "would use Mali" in text


def test_doctor_does_not_pass_pocl_off_as_a_gpu(place):
    text, findings = doctor(place)
    assert [device["type"] for device in findings["devices"]] == ["cpu"]
    assert "No OpenCL GPU" in text and "would use native" in text
    doctor(place, options=["--device", "gpu"], code=3)


@pytest.mark.parametrize("driver, verdict", [({"skip_group": 16}, "wrong pixels"),
                                             ({"crash": "clCreateContext:1"}, "crashed")])
def test_doctor_notices_a_faulty_device(place, driver, verdict):
    text, findings = doctor(place, driver=driver, code=3)
    assert verdict in findings["devices"][0]["self_check"]
    assert text.splitlines()[-1].startswith("With --device cpu, a run would use native")
    assert "would use Mali" not in text and place.processes[-1].report["device"]["backend"] == "cpu"


LIBMALI, VENDOR = "usr/lib/aarch64-linux-gnu/libmali.so.1", "etc/OpenCL/vendors/mali.icd"


@pytest.mark.parametrize("platforms, files, cause, fix", [
    (None, [], "no OpenCL library", "ocl-icd"),
    ("none", [], "has no vendors", "libmali"),
    ("cpu", [LIBMALI, "dev/mali0"], "present but not registered", "mali.icd"),
    ("broken", [LIBMALI, VENDOR], "mali0 is missing", "kernel"),
    ("broken", [LIBMALI, VENDOR, "dev/mali0"], "mali0 cannot be opened", "video"),
    ("broken", [LIBMALI, VENDOR, "sys/bus/platform/drivers/panfrost/27800000.gpu"], "panfrost",
     "Mesa"),
    ("rusticl", [], "Rusticl", "RUSTICL_ENABLE=panfrost")])
def test_doctor_names_the_cause_and_the_fix(place, platforms, files, cause, fix):
    for name in files:
        place.put(name, "libMaliOpenCL.so.1\n").chmod(0 if "opened" in cause and "dev" in name
                                                      else 0o666)
    (place / "etc/OpenCL/vendors").mkdir(parents=True, exist_ok=True)
    settings = {"env": {"OCL_ICD_VENDORS": place / "etc/OpenCL/vendors"}}
    if platforms:
        settings["driver"] = {"platforms": platforms}
    else:
        settings["env"].update(NO_LIBRARY)
    text, findings = doctor(place, unprivileged="opened" in cause, **settings)
    assert any(cause in entry["cause"] and fix in entry["fix"] for entry in findings["no_gpu"])
    assert cause in text and fix in text


def test_doctor_finds_the_vendor_that_never_answers(place):
    place.put("vendors/stub.icd", place.program("libhanging_vendor.so", False))
    place.put("vendors/pocl.icd", open("/etc/OpenCL/vendors/pocl.icd").read())
    text, findings = doctor(place, env={"OCL_ICD_VENDORS": place / "vendors"},
                            options=["--build-timeout", "3"])
    (entry,) = findings["no_gpu"]
    assert "stub.icd" in entry["cause"] and "hangs" in entry["cause"]
    assert "pocl.icd works alone" in text
