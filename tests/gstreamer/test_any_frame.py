"""Every format, at random sizes and strides, against OpenCV."""

import re
import zlib

import cv2
import numpy as np
import pytest
from harness import opencv_blur, opencv_edges, picture

# After the first plane: the chroma's channels in each plane, and its steps across and down.
PLANAR = {"GRAY8": ([], 1, 1), "NV12": (["UV"], 2, 2), "NV21": (["VU"], 2, 2),
          "NV16": (["UV"], 2, 1), "NV24": (["UV"], 1, 1), "I420": (["U", "V"], 2, 2),
          "YV12": (["V", "U"], 2, 2), "Y42B": (["U", "V"], 2, 1), "Y444": (["U", "V"], 1, 1)}
COLOURS = ["RGB", "BGR", "RGBA", "BGRA", "RGBx", "BGRx"]
PAIRS = {"YUY2": "YUYV", "UYVY": "UYVY"}
DEEP = ["GRAY16_LE", "P010_10LE", "NV12_10LE40"]
SHALLOW = [*PLANAR, *COLOURS, *PAIRS]
RED = {"R": 255, "G": 0, "B": 0, "A": 255, "x": 255, "Y": 81, "U": 90, "V": 240, "L": 76}
CANNY = "canny-low=30 canny-high=90"


def pack_tens(samples):
    padded = np.pad(samples, ((0, 0), (0, -samples.shape[1] % 4)))
    bits = (padded[..., None] >> np.arange(10) & 1).astype(np.uint8)
    return np.packbits(bits.reshape(len(samples), -1), axis=1, bitorder="little")


class Frame:
    """Planes of rows, and the grey that they stand for."""

    def __init__(self, name, random, width, height):
        self.name, self.random, self.width, self.height = name, random, width, height
        self.grey = picture(random.integers(99), width, height)
        if name in COLOURS:
            self.planes = [picture(random.integers(99), width, height, len(name))]
            self.grey = cv2.cvtColor(self.planes[0], getattr(cv2, f"COLOR_{name[:3]}2GRAY"))
        elif name in PAIRS:
            self.planes = [self.noise(2, 1, 4).reshape(height, -1)]
            self.planes[0][:, PAIRS[name].index("Y")::2][:, :width] = self.grey
        elif name in PLANAR:
            chroma, across, down = PLANAR[name]
            self.planes = [self.grey, *(self.noise(across, down, len(each)) for each in chroma)]
        elif name == "NV12_10LE40":
            tens = self.grey.astype(int) << 2 | self.noise(1, 1, 1)[..., 0] & 3
            self.planes = [pack_tens(tens), self.noise(4, 2, 5)]
        else:
            self.planes = [np.dstack([self.noise(1, 1, 1), self.grey])]
            self.planes += [self.noise(2, 2, 4)] if name == "P010_10LE" else []

    def noise(self, across, down, channels):
        shape = -(-self.height // down), -(-self.width // across), channels
        return self.random.integers(0, 256, shape, np.uint8)

    def source(self, path):
        rows = [plane.reshape(len(plane), -1) for plane in self.planes]
        rows = [np.pad(each, ((0, 1), (0, self.random.integers(20))), constant_values=77)
                for each in rows]
        *offsets, size = np.cumsum([0, *(each.size for each in rows)])
        # The parser wants room for a plane of chroma that is as tall as the luma.
        data = b"".join(each.tobytes() for each in rows).ljust(3 * size + 64)
        path.write_bytes(data)
        return (f"filesrc location={path.name} ! rawvideoparse width={self.width}"
                f" height={self.height} format={self.name.lower().replace('_', '-')}"
                f" plane-strides='<{','.join(str(each.shape[1]) for each in rows)}>'"
                f" plane-offsets='<{','.join(map(str, offsets))}>' frame-size={len(data)}")

    def painted(self, edges):
        def paint(plane, channels, across=1, down=1):
            mask = np.pad(edges, ((0, -self.height % down), (0, -self.width % across)))
            mask = mask.reshape(len(plane), down, -1, across).any((1, 3))
            result = plane.reshape(*mask.shape, -1).copy()
            result[mask] = [RED[channel] for channel in channels]
            return result

        if self.name in COLOURS:
            return [paint(self.planes[0], self.name)]
        if self.name in PAIRS:
            luma, plane = PAIRS[self.name].index("Y"), self.planes[0].copy()
            plane[:, luma::2][:, :self.width] = paint(self.grey, "Y")[..., 0]
            plane[:, 1 - luma::2] = paint(plane[:, 1 - luma::2], "UV", 2).reshape(self.height, -1)
            return [plane]
        chroma, across, down = PLANAR[self.name]
        return [paint(self.grey, "Y" if chroma else "L"),
                *(paint(plane, each, across, down) for plane, each in zip(self.planes[1:], chroma))]


def frames_of(name):
    random = np.random.default_rng(zlib.crc32(name.encode()))
    sizes = [(1, 1), *random.integers(1, 9, (2, 2)), *random.integers(9, 150, (3, 2))]
    return [Frame(name, random, int(width), int(height)) for width, height in sizes]


def launch(place, shell, frames, properties):
    return shell("gst-launch-1.0 -m " + " ".join(
        f"{frame.source(place / f'{number}.in')} ! edgepipe {properties} name=e{number} !"
        f" filesink location={number}.out" for number, frame in enumerate(frames))).finish()


def assert_planes(path, planes, name=""):
    """GStreamer pads rows to 4 bytes, and a halved height to an even one."""
    data, start = np.fromfile(path, np.uint8), 0
    for number, plane in enumerate(planes):
        rows = plane.reshape(len(plane), -1)
        stride = -(-rows.shape[1] // 4) * 4
        if name == "Y42B" and number:
            stride = -(-planes[0].shape[1] // 8) * 4
        assert np.array_equal(
            data[start:start + stride * len(rows)].reshape(-1, stride)[:, :rows.shape[1]], rows)
        is_halved = number == 0 and PLANAR.get(name, [0])[-1] == 2
        start += stride * (len(rows) + is_halved * len(rows) % 2)


def canny(grey):
    return cv2.Canny(opencv_blur(grey), 30, 90)


@pytest.mark.parametrize("name", SHALLOW + DEEP)
def test_edges(place, shell, name):
    frames = frames_of(name)
    launch(place, shell, frames, "")
    for number, frame in enumerate(frames):
        assert_planes(place / f"{number}.out", [opencv_edges(frame.grey)])


@pytest.mark.parametrize("name", SHALLOW)
def test_an_overlay_of_dilated_edges(place, shell, name):
    frames = frames_of(name)
    launch(place, shell, frames, f"{CANNY} dilate=3 overlay=ff0000")
    for number, frame in enumerate(frames):
        edges = cv2.dilate(canny(frame.grey), np.ones((3, 3)))
        assert_planes(place / f"{number}.out", frame.painted(edges), name)


@pytest.mark.parametrize("name", SHALLOW + DEEP)
def test_a_score(place, shell, name):
    frames = frames_of(name)
    scores = dict(re.findall(r'"e(\d)" .*edgepipe-score, sharpness=\(double\)(\S+), timestamp',
                             launch(place, shell, frames, "score=true").messages))
    assert [float(scores[str(number)]) for number in range(len(frames))] == pytest.approx(
        [cv2.Laplacian(frame.grey, cv2.CV_64F).var() for frame in frames], rel=1e-12)


def twelve_bits(place):
    samples = picture(0, 64, 48).astype("<u2") * 13
    place.put("in.raw", samples.tobytes())
    return samples.astype(int), ("gst-launch-1.0 filesrc location=in.raw !"
                                 " rawvideoparse format=gray16-le width=64 height=48 ! edgepipe")


@pytest.mark.parametrize("given, low, high", [("depth=12", 0, 4095), ("window=99,2000", 99, 2000)])
def test_a_window(place, shell, given, low, high):
    samples, line = twelve_bits(place)
    shell(f"{line} {given} {CANNY} close=5 ! filesink location=out.raw").finish()
    grey = np.floor(255 * (samples - low) / (high - low) + 0.5).clip(0, 255).astype(np.uint8)
    assert_planes(place / "out.raw",
                  [cv2.morphologyEx(canny(grey), cv2.MORPH_CLOSE, np.ones((5, 5)))])


def test_sixteen_bits_in_doubt_are_an_error(place, shell):
    shell(f"exec {twelve_bits(place)[1]} ! fakesink").wait_for("which of them is white")


@pytest.mark.parametrize("name, properties, output, colorimetry", [
    ("RGB", "", "format=NV12 ! fakesink", "1:4:16:4"),
    ("RGB", "", "format=I420 ! vp8enc ! fakesink", "bt601"),
    ("RGB", f"{CANNY} overlay=ff0000", "width=64 ! videoconvert ! vp8enc ! fakesink", "sRGB"),
    ("I420,colorimetry=bt709", f"{CANNY} overlay=ff0000", "width=64 ! vp8enc ! fakesink", "bt709"),
    ("I420,colorimetry=bt709", "score=true", "width=64 ! vp8enc ! fakesink", "bt709")])
def test_range_auto_bears_on_grey_outputs_alone(shell, name, properties, output, colorimetry):
    caps = f"format={name}" + ",colorimetry=sRGB" * (name == "RGB")
    result = shell(f"gst-launch-1.0 -v videotestsrc num-buffers=2 ! video/x-raw,{caps},width=64,"
                   f"height=48 ! edgepipe {properties} ! video/x-raw,{output}").finish()
    assert re.search(r"edgepipe0.GstPad:src: .*colorimetry=\(string\)([\w:]+)",
                     result.messages)[1] == colorimetry
