"""Canny, sobel, gradients, gaussian blur and sharpness on NumPy arrays, with OpenCV's results.

    edges = edgepipe.process(image, sigma=2)
    sharpness = edgepipe.score(photo, pixel_format="bgr")

    with edgepipe.Filter(device="cpu", canny=(50, 150)) as find_edges:
        find_edges(image, out=edges)

The keywords are the options of the `edgepipe` command, with _ for -.
"""

from . import _library
from ._errors import Error
from ._filter import Filter
from ._info import Info
from ._process import close, process, score

__all__ = ["Error", "Filter", "Info", "close", "process", "score"]
__version__: str = _library.library.ep_version().decode()
