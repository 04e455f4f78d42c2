#!/usr/bin/env python3
"""Times `pite pack` beside atlaspack, and `pite check` with and without packed sheets.

    sheets.py PITE ATLASPACK DIRECTORY...

Each directory holds PNG sprites. The two commands take turns, and each time is a median.
"""

import json
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from timing import Command, time_process

ROUND_COUNT = 21
SHEET_COUNT = 200
FRAMES_PER_SHEET = 8


def time_alternately(*timers: Callable[[], float]) -> list[float]:
    rounds = [[timer() for timer in timers] for _ in range(ROUND_COUNT)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def compare_packers(program: Path, peer: Path, sprites: Path, root: Path) -> str:
    shutil.copytree(sprites, root / "raw")
    (root / "pite.toml").touch()
    sheet, sidecar, peer_sheet = root / "sheet.png", root / "sheet.atlas.json", root.parent / "peer.png"
    peer_command: Command = [peer, "raw", "-o", peer_sheet, "-j", peer_sheet.with_suffix(".json")]
    peer_command += ["--padding", "2", "--no-pot", "--max-size", "8192"]

    def time_pack() -> float:
        sheet.unlink(missing_ok=True)
        sidecar.unlink(missing_ok=True)
        return time_process([program, "pack", "raw", "-o", sheet], root)

    our_time, peer_time = time_alternately(time_pack, lambda: time_process(peer_command, root))
    atlas = json.loads(sidecar.read_text())
    rectangles = {tuple(frame.values()) for frame in atlas["frames"].values()}
    fill = sum(width * height for _, _, width, height in rectangles) / (atlas["size"][0] * atlas["size"][1])
    size_ratio = sheet.stat().st_size / peer_sheet.stat().st_size
    return f"{len(atlas['frames']):,} | {our_time:.0f} ms | {peer_time:.0f} ms | {size_ratio:.0%} | {fill:.0%}"


def compare_checks(program: Path, sprites: Path, root: Path) -> str:
    """The plain project has the same files, but its sidecars record no source."""
    packed_root, plain_root = root / "packed", root / "plain"
    images = sorted(sprites.rglob("*.png"))
    scene = 'format_version = 1\nroot = "root"\n[[node]]\nid = "root"\ntype = "Node2D"\nname = "Root"\n[node.props]\n'
    (packed_root / "scenes").mkdir(parents=True)
    (packed_root / "pite.toml").touch()
    (packed_root / "scenes/main.ptscn").write_text(scene + 'sheets = "res://art/"\n')
    (packed_root / "pite-check.toml").write_text('rules = { unused-asset = "off", unused-frame = "off" }\n')
    for sheet_index in range(SHEET_COUNT):
        source = packed_root / f"raw/{sheet_index}"
        source.mkdir(parents=True)
        for index in range(sheet_index * FRAMES_PER_SHEET, (sheet_index + 1) * FRAMES_PER_SHEET):
            shutil.copy(images[index % len(images)], source / f"frame_{index}.png")
        time_process([program, "pack", source, "-o", f"art/{sheet_index}.png"], packed_root)
    shutil.copytree(packed_root, plain_root)
    for sidecar in plain_root.glob("art/*.json"):
        sidecar.write_text(sidecar.read_text().split(',\n  "packed_from"')[0] + "\n}\n")
    packed_time, plain_time = time_alternately(
        lambda: time_process([program, "check"], packed_root), lambda: time_process([program, "check"], plain_root)
    )
    return f"{packed_time:.1f} ms, against {plain_time:.1f} ms with plain sheets ({packed_time / plain_time:.2f}x)"


def main() -> None:
    program, peer, *directories = (Path(argument).resolve() for argument in sys.argv[1:])
    print("| Sprites | Count | pite | atlaspack | PNG size | Filled |\n|---|--:|--:|--:|--:|--:|")
    for sprites in directories:
        with tempfile.TemporaryDirectory() as directory:
            print(f"| {sprites.name} | {compare_packers(program, peer, sprites, Path(directory).resolve() / 'game')} |")
    with tempfile.TemporaryDirectory() as directory:
        result = compare_checks(program, directories[0], Path(directory).resolve())
        print(f"\ncheck with {SHEET_COUNT} packed sheets: {result}")


if __name__ == "__main__":
    main()
