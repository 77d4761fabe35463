"""A camera's card, and the commands that must be refused on it wherever case is ignored."""

from harness import encode, picture

PNG, JPEG = encode(picture(1)), encode(picture(2), ".jpg")
VIDEO = b"YUV4MPEG2 W4 H2 Cmono\nFRAME\n12345678"

CARD = {"DCIM/IMG_1.JPG": JPEG, "Photos/a.png": PNG, "g/a.jpg": JPEG, "g/sub/a.png": PNG,
        "r.png": PNG, "v.y4m": VIDEO}

REFUSED = [
    "run --format jpeg DCIM/IMG_1.JPG DCIM/", "run Photos photos", "run g G/sub",
    "run r.png R.PNG", "run r.png new.png --report R.PNG", "run r.png new.png --report NEW.PNG",
    "run Photos out --report photos/A.PNG", "run Photos out --report OUT/A.PNG",
    "run --overwrite Photos PHOTOS", "stream v.y4m V.Y4M", "stream v.y4m o --report V.Y4M",
    "stream v.y4m o --report O"]

# Pairs of inputs whose outputs are one file there. The first of each pair wins.
TWINS = [("A.png", "a.png"), ("Day/x.png", "day/x.png")]
