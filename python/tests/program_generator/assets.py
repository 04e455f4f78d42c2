"""Minimal valid asset files. The content of each depends on a label, so that loads can be told apart."""

import hashlib
import json
import struct
import zlib


def create_wav(label: str) -> bytes:
    samples = hashlib.sha256(label.encode()).digest()
    chunks = struct.pack("<4sIHHIIHH4sI", b"fmt ", 16, 1, 1, 8000, 8000, 1, 8, b"data", len(samples)) + samples
    return struct.pack("<4sI4s", b"RIFF", len(chunks) + 4, b"WAVE") + chunks


def create_png(label: str) -> bytes:
    """Returns a grayscale image of 32 by 1 pixels."""
    header = struct.pack(">IIBBBBB", 32, 1, 8, 0, 0, 0, 0)
    pixels = zlib.compress(b"\0" + hashlib.sha256(label.encode()).digest())
    content = b"\x89PNG\r\n\x1a\n"
    for chunk in (b"IHDR" + header, b"IDAT" + pixels, b"IEND"):
        content += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return content


def create_atlas(texture: str, names: list[str], has_animations: bool) -> bytes:
    """Returns a sidecar with a frame for each of `names`, and optionally an animation of the same name."""
    atlas = {"texture": texture, "size": [32, 1], "frames": {name: [0, 0, 1, 1] for name in names}}
    if has_animations:
        atlas["animations"] = {name: {"frames": [name]} for name in names}
    return json.dumps(atlas, indent=1).encode()
