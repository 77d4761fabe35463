import cv2
import numpy as np
import pytest
from test_stream import SOURCE, tool

# Each plane's channels, and the pixels to one of its samples across and down.
LUMA = (1, 1, 1)
RAW = {"gray": [LUMA], "nv12": [LUMA, (2, 2, 2)], "nv21": [LUMA, (2, 2, 2)],
       "nv16": [LUMA, (2, 2, 1)], "nv24": [LUMA, (2, 1, 1)],
       "yuv420p": [LUMA, (1, 2, 2), (1, 2, 2)], "rgb24": [(3, 1, 1)], "bgr24": [(3, 1, 1)],
       "rgba": [(4, 1, 1)], "bgra": [(4, 1, 1)]}
Y4M = {**dict.fromkeys(["420jpeg", "420mpeg2", "420paldv", "420"], RAW["yuv420p"]),
       "422": [LUMA, (1, 2, 1), (1, 2, 1)], "444": [LUMA] * 3, "mono": [LUMA]}


def shapes(planes, width, height):
    return [(-(-height // down), -(-width // across), channels)
            for channels, across, down in planes]


def noise(planes, width, height, count=3):
    random = np.random.default_rng(0)
    return [[random.integers(0, 256, shape, np.uint8) for shape in shapes(planes, width, height)]
            for _ in range(count)]


def packed(frames, marker=b""):
    return b"".join(marker + b"".join(plane.tobytes() for plane in frame) for frame in frames)


def unpacked(raw, planes, width, height):
    sizes = shapes(planes, width, height)
    ends = np.cumsum([np.prod(shape) for shape in sizes])
    return [[part.reshape(shape) for part, shape in zip(np.split(frame, ends[:-1]), sizes)]
            for frame in np.frombuffer(raw, np.uint8).reshape(-1, ends[-1])]


def padded(frames, strides_and_rows, tail=0):
    def pad(plane, stride, rows):
        buffer = np.full((rows, stride), 0xEE, np.uint8)
        buffer[:len(plane), :plane[0].size] = plane.reshape(len(plane), -1)
        return buffer.tobytes()

    return b"".join(b"".join(pad(plane, *room) for plane, room in zip(frame, strides_and_rows))
                    + b"\xEE" * tail for frame in frames)


def blurred(frames, size=5, sigma=0, border=cv2.BORDER_REFLECT_101):
    return [[cv2.GaussianBlur(plane, (size, size), sigma, borderType=border) for plane in frame]
            for frame in frames]


def blur_raw(place, name, width, height, *options, **settings):
    return place.run("stream", "--color", "--pixel-format", name, "--size", f"{width}x{height}",
                     *options, **settings)


# The tall frame has more rows than one system call takes.
@pytest.mark.parametrize("width, height", [(1, 1), (67, 41), (128, 2), (5, 1101)])
@pytest.mark.parametrize("name", RAW)
def test_raw_planes_are_blurred_at_their_own_size(place, name, width, height):
    frames = noise(RAW[name], width, height)
    result = blur_raw(place, name, width, height, data=packed(frames))
    assert result.output == packed(blurred(frames))
    assert result.report["pool"]["copied_frames"] == 0


@pytest.mark.parametrize("is_file", [False, True])
@pytest.mark.parametrize("name, room", [
    ("gray", [(80, 48)]), ("nv12", [(80, 48), (80, 24)]), ("nv21", [(80, 48), (80, 24)]),
    ("nv12", [(69, 43), (70, 22)]), ("nv16", [(80, 48), (80, 48)]), ("nv24", [(80, 48), (160, 48)]),
    ("yuv420p", [(80, 48), (40, 24), (40, 24)]), ("yuv420p", [(69, 43), (35, 22), (35, 22)]),
    ("rgb24", [(202, 48)]), ("bgr24", [(256, 41)]), ("rgba", [(320, 48)]), ("bgra", [(270, 42)])])
def test_every_planes_padding_is_left_out(place, name, room, is_file):
    frames = noise(RAW[name], 67, 41, 9)
    data = padded(frames, room, tail=100 * is_file)
    options = ["--stride", room[0][0], "--rows", room[0][1], "--sigma", "2", "--blur", "9",
               "--border", "replicate"]
    if is_file:
        options += ["--frame-bytes", len(data) // 9, "--threads", "8", place.put("in", data)]
    result = blur_raw(place, name, 67, 41, *options, data=None if is_file else data)
    assert result.output == packed(blurred(frames, 9, 2, cv2.BORDER_REPLICATE))


def test_the_longest_stride_is_doubled_for_nv24(place):
    frames = noise(RAW["nv24"], 3, 2, 2)
    data = padded(frames, [(1 << 20, 2), (2 << 20, 2)])
    result = blur_raw(place, "nv24", 3, 2, "--stride", 1 << 20, data=data)
    assert result.output == packed(blurred(frames))


@pytest.mark.parametrize("stride, frame_bytes", [(1984, 3237888), (2304, 4177920)])
def test_the_rockchip_decoders_buffers(place, stride, frame_bytes):
    frames = noise(RAW["nv12"], 1920, 1080, 2)
    place.put("in", padded(frames, [(stride, 1088), (stride, 544)], frame_bytes - stride * 1632))
    blur_raw(place, "nv12", 1920, 1080, "--stride", stride, "--rows", 1088,
             "--frame-bytes", frame_bytes, "in", "out")
    assert (place / "out").read_bytes() == packed(blurred(frames))


def test_planes_in_opencl_buffers(place):
    frames = noise(RAW["nv12"], 67, 41, 9)
    result = blur_raw(place, "nv12", 67, 41, data=packed(frames), driver={})
    assert result.output == packed(blurred(frames)) and result.counters.launches > 0


@pytest.mark.parametrize("layout", Y4M)
def test_y4m_keeps_its_layout_and_tags(place, layout):
    frames = noise(Y4M[layout], 67, 41)
    header = f"YUV4MPEG2 W67 H41 F50:1 It A16:15 C{layout} XCOLORRANGE=FULL XEDGEPIPE=1\n".encode()
    result = place.run("stream", "--color", data=header + packed(frames, b"FRAME\n"))
    assert result.output == header + packed(blurred(frames), b"FRAME\n")


def test_y4m_that_names_no_layout_is_420(place):
    frames = noise(Y4M["420"], 7, 5)
    place.put("in", b"YUV4MPEG2 W7 H5\n" + packed(frames, b"FRAME\n"))
    assert place.run("stream", "--colour", "in").output == (
        b"YUV4MPEG2 W7 H5 C420jpeg XEDGEPIPE=1\n" + packed(blurred(frames), b"FRAME\n"))


# The first has a header so long that ffmpeg 5 would refuse it with one more tag.
@pytest.mark.parametrize("layout, options", [
    ("420mpeg2", "-pix_fmt yuv420p -chroma_sample_location left -color_range tv"),
    ("422", "-pix_fmt yuv422p -color_range pc -field_order tt")])
def test_between_two_ffmpegs(place, layout, options):
    source = [*SOURCE, "-vf", "scale=1001:101,setsar=128/117", *options.split()]
    video = tool([*source, "-f", "yuv4mpegpipe", "-"])
    output = place.run("stream", "--color", data=video).output
    header, _, body = video.partition(b"\n")
    frames = unpacked(body.replace(b"FRAME\n", b""), Y4M[layout], 1001, 101)
    rewritten = tool("ffmpeg -v error -i - -f yuv4mpegpipe -".split(), output)
    assert rewritten == header + b"\n" + packed(blurred(frames), b"FRAME\n")


@pytest.mark.parametrize("is_file", [False, True])
@pytest.mark.parametrize("kept", [3, 50, 70, 95], ids=["luma", "padding", "chroma", "end"])
def test_a_short_last_frame_comes_after_every_whole_one(place, kept, is_file):
    frames = noise(RAW["nv12"], 6, 6, 4)
    data = padded(frames, [(8, 8), (8, 4)])[:3 * 96 + kept]
    operands = ["--threads", "8", place.put("in", data)] if is_file else []
    result = blur_raw(place, "nv12", 6, 6, "--stride", 8, "--rows", 8, *operands,
                      data=None if is_file else data, code=1)
    assert result.output == packed(blurred(frames[:3]))
    assert f"frame 4 is cut short: it has {kept} of 96 bytes" in result.messages


def test_y4m_that_ends_in_its_last_plane(place):
    frames = noise(Y4M["444"], 4, 4, 2)
    data = b"YUV4MPEG2 W4 H4 C444\n" + packed(frames, b"FRAME\n")[:-1]
    result = place.run("stream", "--color", data=data, code=1)
    assert result.output.partition(b"\n")[2] == packed(blurred(frames[:1]), b"FRAME\n")
    assert "frame 2 is cut short: it has 47 of 48 bytes" in result.messages


@pytest.mark.parametrize("layout", ["C411", "C444alpha"])
def test_other_y4m_layouts_are_refused_by_name(place, layout):
    data = f"YUV4MPEG2 W4 H4 {layout}\n".encode()
    assert layout in place.run("stream", "--color", "-", "out", data=data, code=1).messages
    assert not (place / "out").exists()


@pytest.mark.parametrize("name", ["yuyv", "uyvy"])
def test_packed_422_is_wrong_usage(place, name):
    assert f"--color cannot blur {name}" in blur_raw(place, name, 8, 8, code=2).messages


def test_y4m_is_not_taken_for_raw_frames(place):
    result = blur_raw(place, "rgb24", 3, 1, data=b"YUV4MPEG2 W1 H1\nFRAME\nyuv", code=1)
    assert result.output == b"" and "leave out --size" in result.messages
