#!/usr/bin/python3
"""Draws the pictures in images/ and, given the command, the before and after in docs/."""

import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, ImageFilter

ROOT = Path(__file__).resolve().parent.parent
WIDTH, HEIGHT, SHORE = 3840, 2160, 1400  # drawn at twice the size, for smooth lines
Colour = tuple[int, ...]


def blend(first: Colour, second: Colour, share: float) -> Colour:
    return tuple(round(a + (b - a) * share) for a, b in zip(first, second))


def draw_sky(canvas: ImageDraw.ImageDraw) -> None:
    for y in range(SHORE):
        canvas.line([(0, y), (WIDTH, y)], blend((60, 100, 170), (255, 205, 150), y / SHORE))
    canvas.ellipse((2500, 380, 2860, 740), (255, 250, 225))
    for _ in range(9):
        x, y, size = random.randint(500, 2200), random.randint(150, 520), random.randint(25, 55)
        canvas.arc((x - 2 * size, y, x, y + size), 200, 350, (30, 35, 55), 7)
        canvas.arc((x, y, x + 2 * size, y + size), 190, 340, (30, 35, 55), 7)


def draw_ridge(canvas: ImageDraw.ImageDraw, level: int, colour: Colour) -> None:
    phases = [random.uniform(0, math.tau) for _ in range(6)]
    ridge = [(x, level + sum(150 / 2**k * math.sin(x / 420 * 2.1**k + phase)
                             for k, phase in enumerate(phases)))
             for x in range(0, WIDTH + 1, 8)]
    canvas.polygon([*ridge, (WIDTH, SHORE), (0, SHORE)], colour)


def draw_house(canvas: ImageDraw.ImageDraw, left: int, width: int) -> None:
    top = SHORE - random.randint(230, 430)
    wall = random.choice([(235, 225, 200), (215, 120, 85), (240, 200, 110), (170, 200, 205)])
    canvas.rectangle((left, top, left + width, SHORE), wall, (50, 40, 45), 4)
    peak = left + width / 2, top - width / 2
    canvas.polygon([(left - 12, top), peak, (left + width + 12, top)], (95, 40, 40))
    for y in range(top + 35, SHORE - 80, 85):
        for x in range(left + 25, left + width - 45, 58):
            canvas.rectangle((x, y, x + 30, y + 48), (40, 50, 75))


def draw_lighthouse(canvas: ImageDraw.ImageDraw, x: int) -> None:
    for band in range(6):
        low, wide = SHORE - 130 * band, 120 - 10 * band
        canvas.polygon([(x - wide, low), (x - wide + 10, low - 130), (x + wide - 10, low - 130),
                        (x + wide, low)], (250, 245, 235) if band % 2 else (170, 35, 35))
    top = SHORE - 780
    canvas.rectangle((x - 90, top - 20, x + 90, top), (35, 35, 45))
    canvas.rectangle((x - 50, top - 120, x + 50, top - 20), (255, 240, 160), (35, 35, 45), 9)
    canvas.polygon([(x - 75, top - 120), (x, top - 200), (x + 75, top - 120)], (35, 35, 45))


def reflect_in_water(scene: Image.Image) -> None:
    for depth in range(HEIGHT - SHORE):
        row = scene.crop((0, SHORE - 1 - depth * 3 // 2, WIDTH, SHORE - depth * 3 // 2))
        ripple = round((4 + depth / 25) * math.sin(depth**0.8 / 2.2))
        water = Image.new("RGB", row.size, (25, 60, 95))
        scene.paste(Image.blend(ImageChops.offset(row, ripple, 0), water, 0.6), (0, SHORE + depth))


def draw_boat(canvas: ImageDraw.ImageDraw, x: int, y: int, size: int) -> None:
    def at(*points: tuple[float, float]) -> list[tuple[float, float]]:
        return [(x + size * right, y - size * up) for right, up in points]

    canvas.polygon(at((-1, 0), (1.1, 0), (0.75, -0.25), (-0.8, -0.25)), (20, 20, 28))
    canvas.line(at((0, 0), (0, 2.1)), (20, 20, 28), 9)
    canvas.polygon(at((-0.06, 2), (-0.06, 0.15), (-0.95, 0.15)), (250, 245, 230))
    canvas.polygon(at((0.06, 1.8), (0.06, 0.12), (1, 0.12)), (235, 190, 140))


def harbour() -> Image.Image:
    random.seed(3)
    scene = Image.new("RGB", (WIDTH, HEIGHT))
    canvas = ImageDraw.Draw(scene)
    draw_sky(canvas)
    for level, colour in (820, (125, 115, 150)), (1020, (80, 85, 120)), (1220, (40, 60, 75)):
        draw_ridge(canvas, level, colour)
    left = 60
    while left < 2050:
        width = random.randint(150, 260)
        draw_house(canvas, left, width)
        left += width + random.randint(0, 30)
    draw_lighthouse(canvas, 3380)
    reflect_in_water(scene)
    for boat in (2480, 1800, 300), (850, 1950, 200), (3050, 1560, 110):
        draw_boat(canvas, *boat)
    return scene.reduce(2).filter(ImageFilter.GaussianBlur(0.4))


def rings() -> Image.Image:
    """Ever finer rings, which show what each blur removes."""
    levels = (128 + 127 * math.cos(((x - 128)**2 + (y - 128)**2) / 160)
              for y in range(256) for x in range(256))
    return Image.frombytes("L", (256, 256), bytes(map(int, levels)))


def badge() -> Image.Image:
    """Black and white on a transparent ground."""
    image = Image.new("RGBA", (1024, 512))
    canvas = ImageDraw.Draw(image)
    canvas.regular_polygon((256, 256, 200), 6, fill="black")
    canvas.regular_polygon((768, 256, 200), 5, fill="white")
    return image.reduce(2)


def before_and_after(command: str, scene: Path) -> Image.Image:
    """The scene, its sobel and its Canny. It is shrunk first, as that would fade Canny's lines."""
    size = 640, 360
    row = Image.new("RGB", (3 * size[0], size[1]))
    with tempfile.TemporaryDirectory() as folder:
        small, sobel, canny = (Path(folder, f"{name}.png") for name in ("small", "sobel", "canny"))
        Image.open(scene).resize(size, Image.BOX).save(small)
        subprocess.run([command, "run", small, sobel], check=True)
        subprocess.run([command, "run", "--canny", "30,90", small, canny], check=True)
        for place, path in enumerate((small, sobel, canny)):
            row.paste(Image.open(path), (place * size[0], 0))
    return row


if __name__ == "__main__":
    harbour().save(ROOT / "images/harbour.jpg", quality=88)
    rings().save(ROOT / "images/rings.pgm")
    badge().save(ROOT / "images/badge.png")
    if len(sys.argv) > 1:
        before_and_after(sys.argv[1], ROOT / "images/harbour.jpg").save(
            ROOT / "docs/before-after.jpg", quality=80, optimize=True)
