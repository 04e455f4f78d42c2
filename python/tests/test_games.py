"""Whole games, each with a model-labelled ground truth that a run in the stub engine verifies."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from game_runner import GAMES_DIRECTORY, Recording, get_reported_files, get_reported_frames, record_game, run_command


@dataclass(frozen=True)
class Game:
    directory: Path
    truth: Any
    recording: Recording


@pytest.fixture(scope="module", params=["tidewater"])
def game(request: pytest.FixtureRequest) -> Game:
    directory = GAMES_DIRECTORY / request.param
    truth = json.loads(directory.with_suffix(".truth.json").read_text())
    return Game(directory, truth, record_game(directory))


def test_ground_truth_matches_recording(game: Game) -> None:
    files = {path.relative_to(game.directory).as_posix() for path in game.directory.rglob("*") if path.is_file()}
    assert files - game.recording.files == set(game.truth["unused"])

    atlases = [path for path in game.recording.files if path.endswith(".atlas.json")]
    frames = {(path, name) for path in atlases for name in json.loads((game.directory / path).read_text())["frames"]}
    assert frames - game.recording.frames == {(atlas, name) for atlas, name in game.truth["unused_frames"]}

    assert len(game.recording.failures) == len(game.truth["broken"])
    for bug in game.truth["broken"]:
        assert any(bug["word"] in failure for failure in game.recording.failures), bug
    for old_path, new_path in game.truth["renames"]:
        assert old_path in game.recording.files and new_path not in files


def test_unused_reports_nothing_that_game_loads(game: Game) -> None:
    _, report = run_command(game.directory, "unused")
    assert not get_reported_files(report, "unused", "unreachable") & game.recording.files
    assert not get_reported_frames(report, "frames") & game.recording.frames


def test_successful_mv_preserves_loaded_content(game: Game, tmp_path: Path) -> None:
    for index, (old_path, new_path) in enumerate(game.truth["renames"]):
        project = shutil.copytree(game.directory, tmp_path / str(index))
        exit_status, _ = run_command(project, "mv", old_path, new_path)
        if exit_status == 0:
            assert record_game(project).digests == game.recording.digests, f"mv {old_path} {new_path}"
