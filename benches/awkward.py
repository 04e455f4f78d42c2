#!/usr/bin/env python3
"""Writes projects that are very large in one dimension, and times every command on each at two sizes.

    awkward.py PITE [SHAPE...]

Each cell has the milliseconds and peak megabytes at full size. The last row has the most that any command's
time and memory per item grew from a fifth of that size: 1.0x is linear.
"""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import REPOSITORY, Cost, measure_commands, measure_cost, time_process

IMAGE = (REPOSITORY / "examples/lantern/art/lantern.png").read_bytes()
SCENE_HEADER = 'format_version = 1\nroot = "root"\n[[node]]\nid = "root"\ntype = "Node2D"\nname = "Root"\n'
MAIN_SCENE = "scenes/main.ptscn"
Files = Iterator[tuple[str, str | bytes]]


def format_sprite(index: int, props: str) -> str:
    return f'[[node]]\nid = "n{index}"\ntype = "Sprite2D"\nname = "N"\nparent = "root"\n[node.props]\n{props}\n'


def generate_images(count: int, distinct_count: int) -> Files:
    """Bytes after the end of a PNG are ignored, and make the files differ."""
    return ((f"art/image_{i}.png", IMAGE + str(i % distinct_count).encode()) for i in range(count))


def one_directory_one_scene(size: int) -> Files:
    yield from generate_images(size, size)
    yield (
        MAIN_SCENE,
        SCENE_HEADER + "".join(format_sprite(i, f'texture = "res://art/image_{i}.png"') for i in range(size)),
    )


def duplicates(size: int) -> Files:
    yield from generate_images(size * 2 // 5, 4)
    yield (
        MAIN_SCENE,
        SCENE_HEADER + "".join(format_sprite(i, f'texture = "res://art/image_{i}.png"') for i in range(size * 2 // 5)),
    )


def many_diagnostics(size: int) -> Files:
    yield from generate_images(size // 5, size)
    yield (
        MAIN_SCENE,
        SCENE_HEADER + "".join(format_sprite(i, f'texture = "res://art/imgae_{i}.png"') for i in range(size // 5)),
    )


def large_atlas(size: int) -> Files:
    frames = {f"tile_{i}": [0, 0, 16, 16] for i in range(size // 5)}
    yield "art/sheet.png", IMAGE
    yield "art/sheet.atlas.json", json.dumps({"texture": "sheet.png", "size": [16, 16], "frames": frames})
    names = (f"{'tile' if i % 2 else 'tiel'}_{i}" for i in range(size // 5))
    yield (
        MAIN_SCENE,
        SCENE_HEADER
        + "".join(format_sprite(i, f'atlas = "art/sheet.atlas.json"\nframe = "{n}"') for i, n in enumerate(names)),
    )


def busy_scripts(size: int) -> Files:
    """Each module has constants and patterns, and imports twenty others."""
    module_count = size // 100
    yield from generate_images(size // 5, size)
    for m in range(module_count):
        imports = "".join(f"import m{(m + k) % module_count}\n" for k in range(1, 21))
        constants = "".join(f'C{k} = m{(m + 1) % module_count}.ART + "image_{m * 10 + k}.png"\n' for k in range(10))
        patterns = "".join(f'    show(f"res://{{n}}/image_{m * 10 + k}.png", C{k})\n' for k in range(10))
        yield f"code/m{m}.py", f'{imports}ART = "res://art/"\n{constants}class A: pass\ndef f(n):\n{patterns}'
    yield MAIN_SCENE, SCENE_HEADER + '[node.script]\npath = "res://code/m0.py"\nclass = "A"\n'


def deep_chain(size: int) -> Files:
    yield from generate_images(1, 1)
    for i in range(size // 2):
        child = f'[[instance]]\nscene = "{i + 1}.ptscn"\nprefix = "i_"\n' if i + 1 < size // 2 else ""
        yield (
            f"scenes/{i or 'main'}.ptscn",
            SCENE_HEADER + format_sprite(0, 'texture = "res://art/image_0.png"') + child,
        )


def large_map(size: int) -> Files:
    yield "art/sheet.png", IMAGE
    yield "art/sheet.ptatlas", 'texture = "sheet.png"\nsize = [16, 16]\nframes.grass = [0, 0, 16, 16]\n'
    tiles = ", ".join(f'[{i % 1000}, {i // 1000}, "grass"]' for i in range(size * 10))
    yield "a.ptmap", f'atlas = "art/sheet.ptatlas"\ntile_size = [16, 16]\n[[layer]]\nname = "a"\ntiles = [{tiles}]\n'
    yield MAIN_SCENE, SCENE_HEADER + format_sprite(0, 'tilemap = "a.ptmap"').replace("Sprite2D", "TileMap2D")


SHAPES = [one_directory_one_scene, duplicates, many_diagnostics, large_atlas, busy_scripts, deep_chain, large_map]
SIZES = [10_000, 50_000]


def measure_shape(program: Path, shape: Callable[[int], Files], size: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as temporary_directory:
        root = Path(temporary_directory).resolve() / "game"
        for path, content in [("pite.toml", ""), *shape(size)]:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content.encode() if isinstance(content, str) else content)
        os.sync()
        time_process([program, "reimport"], root)
        costs = dict(measure_commands(program, root, "art", run_count=5))
        (root / "art").rename(root / "gfx")
        costs["check, art/ moved"] = measure_cost([program, "check"], root, run_count=5)
        costs["reimport --dry-run, art/ moved"] = measure_cost([program, "reimport", "--dry-run"], root, run_count=5)
        return costs


def format_worst_growth(small: dict[str, Cost], large: dict[str, Cost]) -> str:
    growths = ([b / a * SIZES[0] / SIZES[1] for a, b in zip(small[job], large[job], strict=True)] for job in large)
    return ", ".join(f"{max(column):.1f}x" for column in zip(*growths, strict=True))


def main() -> None:
    program, names = Path(sys.argv[1]).resolve(), sys.argv[2:]
    shapes = [shape for shape in SHAPES if shape.__name__ in names or not names]
    results = [[measure_shape(program, shape, size) for size in SIZES] for shape in shapes]
    rows = [["", *(shape.__name__.replace("_", " ") for shape in shapes)], ["---", *["--:"] * len(shapes)]]
    rows += [[job, *("{:.0f}, {:.0f}".format(*large[job]) for _, large in results)] for job in results[0][1]]
    rows += [["Worst growth", *(format_worst_growth(*result) for result in results)]]
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


if __name__ == "__main__":
    main()
