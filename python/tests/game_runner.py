"""Runs projects in the stub engine, and runs the command line on them."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

GAMES_DIRECTORY = Path(__file__).parents[2] / "tests" / "games"
BINARY = os.environ.get("PITE_BINARY", "pite-assets")
TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Recording:
    """What one run of a project loaded. Paths are relative to the project root."""

    failures: list[str]
    files: set[str]
    frames: set[tuple[str, str]]
    digests: list[str]


def record_game(project: Path, frame_count: int | None = None) -> Recording:
    command = [sys.executable, "-S", str(GAMES_DIRECTORY / "player.py"), str(project)]
    if frame_count is not None:
        command.append(str(frame_count))
    environment = os.environ | {"PYTHONHASHSEED": "0"}
    output = json.loads(subprocess.check_output(command, env=environment, timeout=TIMEOUT_SECONDS))
    frames = {(atlas, frame) for atlas, frame in output["frames"]}
    return Recording(output["failures"], set(output["files"]), frames, output["digests"])


def run_command(project: Path, *arguments: str) -> tuple[int, Any]:
    """Returns the exit status and the JSON output of the command line for `arguments`."""
    binary = os.path.abspath(BINARY) if os.sep in BINARY else BINARY
    command = [binary, *arguments, "--json"]
    process = subprocess.run(command, check=False, cwd=project, capture_output=True, timeout=TIMEOUT_SECONDS)
    assert process.returncode in (0, 1, 2), process.stderr.decode()
    return process.returncode, json.loads(process.stdout)


def get_reported_files(report: Any, *categories: str) -> set[str]:
    """Returns the files under `categories` in `report`, the output of `unused`."""
    return {row["path"].removeprefix("res://") for category in categories for row in report.get(category, [])}


def get_reported_frames(report: Any, *categories: str) -> set[tuple[str, str]]:
    """Returns the atlas and name of each frame under `categories` in `report`, the output of `unused`."""
    rows = [row for category in categories for row in report.get(category, [])]
    return {(row["atlas"].removeprefix("res://"), row["frame"]) for row in rows}
