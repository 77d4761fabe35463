"""The real Mesa for Mali, on its stand-in for the kernel's driver, which executes nothing."""

from harness import SOURCE, opencv_edges
from test_arm64 import qemu

MESA, OLD_MESA = SOURCE / "build/mesa", SOURCE / "build/mesa-22"
LIBRARIES = "usr/lib/aarch64-linux-gnu"


def run(place, program, mesa, gpu_id):
    """Debian 12 has no such stand-in, so its Mesa runs with the newer one's, and its glibc."""
    preloads = (SOURCE / "build/rk3576/libmali_fence.so",
                MESA / LIBRARIES / "libpanfrost_noop_drm_shim.so")
    prefix = [*qemu(MESA), "-E", f"LD_LIBRARY_PATH={MESA / LIBRARIES}:{mesa / LIBRARIES}",
              "-E", "LD_PRELOAD={}:{}".format(*preloads)]
    environment = {"RUSTICL_ENABLE": "panfrost", "PAN_GPU_ID": gpu_id,
                   "MESA_SHADER_CACHE_DISABLE": "true",
                   "GALLIUM_PIPE_SEARCH_DIR": mesa / LIBRARIES / "gallium-pipe",
                   "OCL_ICD_VENDORS": mesa / LIBRARIES / "libRusticlOpenCL.so.1"}
    place.put_pictures(1)
    # Under Mesa, `auto` wants the GPU only for a blur above 5.
    result = place.run("run", "--no-lock", "--cache-dir", "cache", "--build-timeout", "900",
                       "--blur", "7", "in", "out", device="auto", prefix=prefix, program=program,
                       env=environment)
    assert (place.open("out/000.png") == opencv_edges(place.open("in/000.png"), blur=7)).all()
    assert result.report["device"]["backend"] == "cpu"
    return result.messages


def test_debian_12s_mesa_is_passed_over(place, command):
    assert "Mesa 22.3" in run(place, command, OLD_MESA, "7212")


def test_a_build_that_only_claims_success_is_not_used(place, command):
    messages = run(place, command, MESA, "860")
    assert "Mali-T860 (Panfrost) failed: the device computes wrong pixels" in messages
