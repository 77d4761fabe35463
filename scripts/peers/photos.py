"""Crops 100 1080p JPEGs from the photographs in Debian's lomiri-wallpapers-16.04."""

import random
import subprocess
import sys
from pathlib import Path

import cv2

if __name__ == "__main__":
    listing = subprocess.check_output(["dpkg", "-L", "lomiri-wallpapers-16.04"], text=True)
    photos = [cv2.imread(path) for path in sorted(listing.splitlines()) if path.endswith(".jpg")]
    photos = [photo for photo in photos if photo.shape[0] >= 1080 and photo.shape[1] >= 1920]
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True)
    random.seed(1)
    for number in range(100):
        photo = photos[number % len(photos)]
        left = random.randint(0, photo.shape[1] - 1920)
        top = random.randint(0, photo.shape[0] - 1080)
        cv2.imwrite(str(folder / f"{number:03}.jpg"), photo[top:top + 1080, left:left + 1920],
                    [cv2.IMWRITE_JPEG_QUALITY, 90])
