#!/usr/bin/env python3
"""Draws the art and synthesises the sounds of the example game. `pite reimport` then rebuilds its ground sheet."""

import math
import random
import struct
import wave
import zlib
from pathlib import Path

GAME = Path(__file__).parent / "lantern"
PALETTE = {
    ".": "00000000", "k": "1d1b2bff", "c": "4a69bdff", "C": "6a89ccff", "s": "f3c9a0ff", "h": "b33939ff",
    "w": "f1ecffff", "v": "b8a9e0ff", "y": "ffd34eff", "Y": "fff6c2ff", "o": "ffd34e38", "b": "6b4a32ff",
    "g": "2f5d45ff", "G": "3b7253ff", "d": "7a6650ff", "D": "8d785fff", "r": "565d73ff", "R": "757d96ff",
}  # fmt: skip

KEEPER = ["...hhhh.", "..hhhhhh", "..sksks.", "..sssss.", ".CccccCc", ".scccccs", "..ccccc."]
MOTH_UP = ["ww....ww", "wvw..wvw", "wwwkkwww", ".wwkkww.", "..vkkv..", "...kk...", "........", "........"]
LANTERN = ["...kk...", "..kkkk..", ".okYyko.", "ookYykoo", ".okyyko.", "..kkkk..", "...bb...", "...bb..."]
CAST = [
    [*KEEPER, "..k...k."],
    [*KEEPER, "...k.k.."],
    [row.replace("sksks", "sssss") for row in [*KEEPER, "..kkkkk."]],
    MOTH_UP,
    MOTH_UP[::-1],
]


def draw_speckled_tile(ground: str, speck: str) -> list[str]:
    rng = random.Random(ground)
    return ["".join(speck if rng.random() < 0.16 else ground for _ in range(8)) for _ in range(8)]


def write_image(name: str, frames: list[list[str]]) -> None:
    """Writes the 8x8 `frames` in one row, scaled by two."""
    rows = ["".join(parts) for parts in zip(*frames, strict=True)]
    lines = [b"\0" + b"".join(bytes.fromhex(PALETTE[cell]) * 2 for cell in row) for row in rows]

    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 16 * len(frames), 16, 8, 6, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(b"".join(line * 2 for line in lines), 9))
    (GAME / name).write_bytes(b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b""))


def write_tone(name: str, frequency: float, duration: float) -> None:
    rate = 11025
    count = int(rate * duration)
    samples = (9000 * math.sin(math.tau * frequency * i / rate) * (1 - i / count) ** 2 for i in range(count))
    with wave.open(str(GAME / "sfx" / name), "wb") as file:
        file.setparams((1, 2, rate, count, "NONE", ""))
        file.writeframes(struct.pack(f"<{count}h", *map(int, samples)))


if __name__ == "__main__":
    write_image("art/cast.png", CAST)
    write_image("art/lantern.png", [LANTERN])
    wall = ["RRRkRRRR", "rrrkrrrr", "rrrkrrrr", "kkkkkkkk", "RRRRRRRk", "rrrrrrrk", "rrrrrrrk", "kkkkkkkk"]
    tiles = {"grass": draw_speckled_tile("g", "G"), "path": draw_speckled_tile("d", "D"), "wall": wall}
    for name, tile in tiles.items():
        write_image(f"raw/ground/{name}.png", [tile])
    for name, frequency, duration in [
        ("chime", 880, 0.4),
        ("step_1", 110, 0.06),
        ("step_2", 130, 0.06),
        ("buzz", 220, 0.2),
    ]:
        write_tone(f"{name}.wav", frequency, duration)
