"""Locations of the game's files."""

import os.path
from pathlib import Path, PurePosixPath

PROJECT_ROOT = Path(__file__).resolve().parents[2]
TABLE_DIRECTORY = PROJECT_ROOT / "tables"
GRAPHICS = PurePosixPath("gfx")


def to_resource(path):
    return "res://" + str(path)


def get_image(category, stem):
    return to_resource(GRAPHICS / category / (stem + ".png"))


def get_sheet(stem):
    return "res://gfx/sheets/%s.atlas.json" % stem


def get_config_path(file_name):
    return os.path.join(PROJECT_ROOT, "config", file_name)


def open_table(file_name):
    return (TABLE_DIRECTORY / file_name).open(encoding="utf-8-sig", newline="")
