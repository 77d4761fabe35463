"""Every recipe in docs/video.md and docs/gstreamer.md, with stand-ins for the hardware."""

import cv2
import numpy as np
import pytest
from harness import opencv_blur, opencv_edges, picture
from recipes import recipes, with_stand_ins

VIDEO, ELEMENT = recipes("video.md"), recipes("gstreamer.md")
(FILE,) = VIDEO.pop("A video file")
(CAMERA,) = VIDEO.pop("A V4L2 camera")
(ROCKCHIP,) = VIDEO.pop("The Rockchip decoder and encoder")
PIPES, PADDED = VIDEO.pop("Pipes from and to GStreamer")
CANNY, COLOR = ELEMENT.pop("The GStreamer element")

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


def encode_video(place, shell, options):
    place.put("in.raw", np.stack(LUMAS).tobytes())
    shell(f"ffmpeg -v error -f rawvideo -pix_fmt gray -s {WIDTH}x{HEIGHT} -i in.raw {options}"
          " in.mp4").finish()


def decode_lumas(place, shell, name):
    shell(f"ffmpeg -v error -i {name} -vf extractplanes=y -f rawvideo {name}.raw").finish()
    return np.fromfile(place / f"{name}.raw", np.uint8).reshape(-1, HEIGHT, WIDTH)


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


def test_a_video_file(place, shell):
    """The encoder is told to lose nothing. ffmpeg brings grey into the range of 16 to 235."""
    encode_video(place, shell, "-pix_fmt yuv420p -preset ultrafast")
    shell(with_stand_ins(FILE, {"out.mp4": "-qp 0 -preset ultrafast out.mp4"})).finish()
    edges = np.array([opencv_edges(luma) for luma in decode_lumas(place, shell, "in.mp4")])
    assert len(edges) == len(LUMAS)
    assert np.abs(decode_lumas(place, shell, "out.mp4") - (16 + edges / 255 * 219)).max() < 1


def test_a_decoder_and_an_encoder(place, shell):
    """Tees keep the frames on either side of the element, as JPEG loses some of both."""
    encode_video(place, shell, "-c:v mjpeg -pix_fmt yuvj420p")
    recipe = with_stand_ins(ROCKCHIP, {
        "mppvideodec": "jpegdec ! tee name=decoded ! queue",
        "mpph264enc ! h264parse": "video/x-raw,format=NV12 ! tee name=filtered ! queue ! jpegenc"})
    shell(recipe + "".join(f" {name}. ! queue ! filesink location={name}.raw"
                           for name in ("decoded", "filtered"))).finish()
    decoded, filtered = (np.fromfile(place / f"{name}.raw", np.uint8).reshape(len(LUMAS), -1, 856)
                         for name in ("decoded", "filtered"))
    assert np.array_equal(filtered[:, :HEIGHT, :WIDTH],
                          [canny(frame[:HEIGHT, :WIDTH].copy()) for frame in decoded])
    assert (filtered[:, HEIGHT:, :WIDTH] == 128).all()
    assert len(decode_lumas(place, shell, "out.mkv")) == len(LUMAS)


def test_padded_buffers_in_a_file(place, shell):
    buffers = [picture(number, 1984, 1088 * 3 // 2) for number in range(2)]
    place.put("decoded.nv12", np.stack(buffers).tobytes())
    shell(PADDED).finish()
    assert (place / "edges.gray").read_bytes() == b"".join(
        opencv_edges(buffer[:1080, :1920].copy()).tobytes() for buffer in buffers)
