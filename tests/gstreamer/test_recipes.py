"""Every recipe in docs/video.md and docs/gstreamer.md, with stand-ins for the hardware."""

import json
import re
import struct

import cv2
import numpy as np
import pytest
from harness import opencv_blur, opencv_edges, picture
from recipes import recipes, with_stand_ins

VIDEO, ELEMENT = recipes("video.md"), recipes("gstreamer.md")
(FILE,) = VIDEO.pop("A video file")
(CAMERA,) = VIDEO.pop("A V4L2 camera")
(ROCKCHIP,) = VIDEO.pop("The Rockchip decoder and encoder")
(PADDED,) = VIDEO.pop("Raw frames")
(PIPES,) = VIDEO.pop("Pipes from and to GStreamer")
CANNY, COLOR = ELEMENT.pop("The GStreamer element")
(SCORE,) = ELEMENT.pop("Sharpness")

WIDTH, HEIGHT = 854, 480
LUMAS = [picture(number, WIDTH, HEIGHT) for number in range(3)]


def canny(grey):
    return cv2.Canny(opencv_blur(grey), 50, 150)


def on_screen(place, shell, recipe, pixel_format, frames, shown_format="GRAY8"):
    """The frames that the recipe would show. PNG keeps them as GStreamer itself reads them."""
    place.put("camera.raw", np.stack(frames).tobytes())
    camera = (f"filesrc location=camera.raw ! rawvideoparse format={pixel_format} width={WIDTH}"
              f" height={HEIGHT}")
    screen = (f"video/x-raw,format={shown_format} ! pngenc compression-level=0 !"
              " multifilesink location=shown-%d.png")
    shell(with_stand_ins(recipe, {"v4l2src": camera, "autovideosink": screen})).finish()
    return [cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
            for path in sorted(place.root.glob("shown-*.png"))]


TIMES = [0, 0.033, 0.061, 0.2, 0.21, 0.5]
TAGS = {"color_primaries": "bt709", "color_transfer": "bt709", "color_space": "bt709"}
TAGGING = "setparams=color_primaries=bt709:color_trc=bt709:colorspace=bt709"


def turned_left(mp4):
    """Sets the first track's matrix, for which ffmpeg 5 and 7 have no option in common."""
    matrix = mp4.index(b"tkhd", mp4.rindex(b"moov")) + 44
    return mp4[:matrix] + struct.pack(">5i", 0, -1 << 16, 0, 1 << 16, 0) + mp4[matrix + 20:]


def film(place, shell, codec, pixel_format):
    """As a phone does: it lies on its side, and has sound, colour tags and a variable rate."""
    place.put("in.raw", np.stack([picture(n, 95, 63) for n in range(len(TIMES))]).tobytes())
    times = "+".join(f"eq(N,{n})*{round(1000 * time)}" for n, time in enumerate(TIMES))
    shell("ffmpeg -v error -f rawvideo -pix_fmt gray -s 95x63 -i in.raw -f lavfi -i sine=d=0.6"
          f" -vf \"settb=1/1000,setpts='{times}',scale,format={pixel_format},{TAGGING}\""
          f" -fps_mode passthrough -enc_time_base:v 1/1000 -c:v {codec}"
          " -bsf:v setts=duration=0.04/TB flat.mp4").finish()
    place.put("in.mp4", turned_left((place / "flat.mp4").read_bytes()))


def upright_lumas(place, shell, name, width, height):
    shell(f"ffmpeg -v error -i {name} -fps_mode passthrough -vf extractplanes=y -f rawvideo"
          f" {name}.raw").finish()
    return np.fromfile(place / f"{name}.raw", np.uint8).reshape(len(TIMES), height, width)


def probe_portrait(place, shell, name):
    """Checks the size, the sound and the times, and describes the video."""
    shell(f"ffprobe -v error -show_streams -show_packets -of json {name} >probe.json").finish()
    found = json.loads((place / "probe.json").read_text())
    video, sound = sorted(found["streams"], key=lambda stream: stream["codec_type"] != "video")
    assert (video["width"], video["height"], sound["codec_name"]) == (62, 94, "aac")
    times = {kind: sorted(float(packet["pts_time"]) for packet in found["packets"]
                          if packet["codec_type"] == kind) for kind in ("video", "audio")}
    assert times["video"] == pytest.approx(TIMES, abs=0.001) and times["audio"][-1] > 0.55
    return video


def test_no_recipe_is_left_out():
    assert VIDEO == ELEMENT == {}


@pytest.mark.parametrize("recipe, expected", [(CAMERA, opencv_edges), (PIPES, opencv_edges),
                                              (CANNY, canny)], ids=["camera", "pipes", "canny"])
def test_a_yuy2_camera(place, shell, recipe, expected):
    frames = [np.dstack([luma, 255 - luma]) for luma in LUMAS]
    assert np.array_equal(on_screen(place, shell, recipe, "yuy2", frames),
                          [expected(luma) for luma in LUMAS])


def test_a_camera_in_colour(place, shell):
    frames = [picture(number, WIDTH, HEIGHT, 4) for number in range(3)]
    assert np.array_equal(on_screen(place, shell, COLOR, "bgra", frames, "RGBA"),
                          [opencv_blur(frame, 19, 3) for frame in frames])


def test_the_sharpness_of_a_camera(place, shell):
    assert np.array_equal(on_screen(place, shell, SCORE, "gray8", [
        np.pad(luma, ((0, 0), (0, 2))) for luma in LUMAS]), LUMAS)
    scores = re.findall(r"sharpness=\(double\)([\d.]+)", place.processes[-1].messages)
    assert list(map(float, scores)) == pytest.approx(
        [cv2.Laplacian(luma, cv2.CV_64F).var() for luma in LUMAS])


def test_a_video_file(place, shell):
    """The encoder is told to lose nothing. ffmpeg brings grey into the range of 16 to 235."""
    film(place, shell, "libvpx-vp9", "yuv420p")
    shell(with_stand_ins(FILE, {"out.mp4": "-qp 0 -preset ultrafast out.mp4"})).finish()
    assert TAGS.items() <= probe_portrait(place, shell, "out.mp4").items()
    edges = np.array([opencv_edges(luma) for luma in upright_lumas(place, shell, "in.mp4", 63, 95)])
    assert np.abs(upright_lumas(place, shell, "out.mp4", 62, 94)
                  - (16 + edges[:, :94, :62] / 255 * 219)).max() < 1


def test_a_decoder_and_an_encoder(place, shell):
    """Tees keep the frames after the decoder and before the encoder, as JPEG loses some of both."""
    film(place, shell, "mjpeg", "yuvj420p")
    recipe = with_stand_ins(ROCKCHIP, {
        "mppvideodec": "jpegdec ! capssetter caps=video/x-raw,colorimetry=bt709 !"
                       " tee name=decoded ! queue",
        "mpph264enc ! h264parse": "capsfilter caps=video/x-raw,format=NV12 ! tee name=filtered !"
                                  " queue ! jpegenc"})
    result = shell(recipe + " -v" + "".join(f" {name}. ! queue ! filesink location={name}.raw"
                                            for name in ("decoded", "filtered"))).finish()
    decoded = np.fromfile(place / "decoded.raw", np.uint8).reshape(len(TIMES), -1, 96)
    filtered = np.fromfile(place / "filtered.raw", np.uint8).reshape(len(TIMES), -1, 64)
    upright = np.array([np.rot90(canny(frame[:63, :95].copy())) for frame in decoded])
    assert any(np.array_equal(filtered[:, :94, :62], np.delete(np.delete(upright, y, 1), x, 2))
               for y in range(95) for x in range(63))
    assert (filtered[:, 94:, :62] == 128).all()
    assert re.search(r"jpegenc0.GstPad:sink: .*colorimetry=\(string\)1:3:5:1", result.messages)
    probe_portrait(place, shell, "out.mkv")


def test_padded_buffers_in_a_file(place, shell):
    buffers = [picture(number, 1984, 1088 * 3 // 2) for number in range(2)]
    place.put("decoded.nv12", np.stack(buffers).tobytes())
    shell(PADDED).finish()
    assert (place / "edges.gray").read_bytes() == b"".join(
        opencv_edges(buffer[:1080, :1920].copy()).tobytes() for buffer in buffers)
