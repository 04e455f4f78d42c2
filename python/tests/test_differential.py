"""Compares the analysis with CPython on generated projects.

`PITE_SEEDS` selects the seeds: `START:STOP`, or one seed. `PITE_BINARY` selects the binary.
"""

import os
import random
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from game_runner import Recording, get_reported_files, get_reported_frames, record_game, run_command
from program_generator.project import GeneratedProject, generate_project

DEFAULT_SEEDS = "0:30"
# One construct such as `eval` may open every value of a project, and so hide the errors in its other flows.
FLOWS_PER_PROJECT = 4
MOVES_PER_PROJECT = 2


def parse_seed_range(text: str) -> range:
    start, _, stop = text.partition(":")
    return range(int(start), int(stop) if stop else int(start) + 1)


def find_unused_report_violations(project: GeneratedProject, recording: Recording, report: Any) -> Iterator[str]:
    for category in ("unused", "unreachable"):
        for path in get_reported_files(report, category) & recording.files:
            yield f"loaded file {path} is reported as {category}"
    for path in get_reported_files(report, "unconfirmed") & recording.files - project.computed_files:
        yield f"loaded file {path} is reported as unconfirmed"
    for frame in get_reported_frames(report, "frames") & recording.frames:
        yield f"loaded frame {frame} is reported as unused"
    for frame in get_reported_frames(report, "unconfirmed_frames") & recording.frames - project.computed_frames:
        yield f"loaded frame {frame} is reported as unconfirmed"


def find_check_violations(directory: Path, recording: Recording) -> Iterator[str]:
    _, report = run_command(directory, "check")
    for diagnostic in report["diagnostics"]:
        code, path, message = diagnostic["code"], diagnostic["file"], diagnostic["message"]
        names_loaded_file = code == "unused-asset" and path in recording.files
        # Each generated animation has the name of its only frame.
        names_loaded_frame = code in ("unused-frame", "unused-animation") and any(
            atlas == path and f'"{name}"' in message for atlas, name in recording.frames
        )
        if diagnostic["severity"] == "error" or names_loaded_file or names_loaded_frame:
            yield f"check reports {code} in {path}: {message}"


def choose_move(recording: Recording, rng: random.Random) -> tuple[str, str]:
    path = Path(rng.choice(sorted(path for path in recording.files if path.startswith(("assets/", "data/")))))
    suffix = "".join(path.suffixes)
    source, destination = rng.choice(
        [
            (path, path.with_name(f"renamed{suffix}")),
            (path, path.with_name(f"Re-named2{suffix}")),
            (path, path.with_name(f"it's a, b & c{suffix}")),
            (path, Path("moved", path.name)),
            (path.parent, Path("moved")),
        ]
    )
    return source.as_posix(), destination.as_posix()


def find_move_violations(
    directory: Path, recording: Recording, computed_files: set[str], seed: int, counts: Counter[str]
) -> Iterator[str]:
    rng = random.Random(seed)
    for index in range(MOVES_PER_PROJECT):
        source, destination = choose_move(recording, rng)
        moved_directory = shutil.copytree(directory, directory.with_name(f"move{index}"))
        exit_status, outcome = run_command(moved_directory, "mv", source, destination)
        counts["moves"] += 1
        # A name that is spelt nowhere cannot be followed, so `mv` only names the pattern that may form it.
        if exit_status == 0 and not (source in computed_files and outcome["warnings"]):
            counts["successful moves"] += 1
            new_recording = record_game(moved_directory, frame_count=0)
            if new_recording.failures or new_recording.digests != recording.digests:
                yield f"mv {source!r} {destination!r} exits 0 but changes the loads: {new_recording.failures}"


def count_dead_assets(project: GeneratedProject, recording: Recording, report: Any, counts: Counter[str]) -> None:
    # A directory listing loads the files that no source names.
    dead_files = project.dead_files - recording.files
    counts["dead files"] += len(dead_files)
    counts["unused files"] += len(dead_files & get_reported_files(report, "unused", "unreachable"))
    counts["unconfirmed files"] += len(dead_files & get_reported_files(report, "unconfirmed"))
    counts["dead frames"] += len(project.dead_frames)
    counts["unused frames"] += len(project.dead_frames & get_reported_frames(report, "frames"))
    counts["unconfirmed frames"] += len(project.dead_frames & get_reported_frames(report, "unconfirmed_frames"))


def find_violations(seed: int, directory: Path, counts: Counter[str]) -> list[str]:
    project = generate_project(seed, FLOWS_PER_PROJECT)
    project.write_files(directory)
    recording = record_game(directory, frame_count=0)
    assert not recording.failures, f"seed {seed} generates an invalid project in {directory}"
    _, report = run_command(directory, "unused")
    count_dead_assets(project, recording, report, counts)
    return [
        *sorted(find_unused_report_violations(project, recording, report)),
        *find_check_violations(directory, recording),
        *find_move_violations(directory, recording, project.computed_files, seed, counts),
    ]


def test_generated_flows_load_only_existing_assets(tmp_path: Path) -> None:
    flow_count = 1000
    generate_project(0, flow_count).write_files(tmp_path)
    recording = record_game(tmp_path, frame_count=0)
    assert recording.failures == []
    assert len({Path(path).parent for path in recording.files if path.startswith("assets/")}) == flow_count


def test_analysis_agrees_with_cpython(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    counts: Counter[str] = Counter()
    failure_reports = []
    for seed in parse_seed_range(os.environ.get("PITE_SEEDS", DEFAULT_SEEDS)):
        seed_directory = tmp_path / f"seed{seed}"
        if violations := find_violations(seed, seed_directory / "project", counts):
            failure_reports.append("\n  ".join([f"PITE_SEEDS={seed} fails in {seed_directory}", *violations]))
        else:
            shutil.rmtree(seed_directory)
    with capsys.disabled():
        for kind in ("files", "frames"):
            found_counts = f"{counts[f'unused {kind}']} unused, {counts[f'unconfirmed {kind}']} unconfirmed"
            print(f"\n{counts[f'dead {kind}']} dead {kind}: {found_counts}", end="")
        print(f"\n{counts['moves']} moves: {counts['successful moves']} exit 0")
    if failure_reports:
        pytest.fail("\n".join(failure_reports), pytrace=False)
