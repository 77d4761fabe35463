"""Reads lines of properties, and prints for each whether the element starts with them."""

import ctypes as c
import sys

NULL, PAUSED = 1, 3

gst = c.CDLL("libgstreamer-1.0.so.0")
gst.gst_init(None, None)
gst.gst_parse_launch.restype = c.c_void_p
for line in sys.stdin.buffer:
    error = c.c_void_p()
    element = c.c_void_p(gst.gst_parse_launch(b"edgepipe " + line, c.byref(error)))
    print(bool(not error and gst.gst_element_set_state(element, PAUSED)))
    if element:
        gst.gst_element_set_state(element, NULL)
