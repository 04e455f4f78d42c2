#!/usr/bin/env python3
"""Times `pite` beside the engine's own program, and prints Markdown tables.

    compare.py PEER PROJECT... [--only check,reimport,commands,library,editor,patterns,move]

Each project is copied first. The two programs take turns, and each figure is a median.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE

from timing import REPOSITORY, Command, Server, measure_commands, time_process


def delete_import_state(directory: Path) -> None:
    (directory / "assets.pite.toml").unlink(missing_ok=True)
    shutil.rmtree(directory / ".pite", ignore_errors=True)


@dataclass
class Bench:
    ours: Path
    peer: Path
    our_copy: Path
    peer_copy: Path
    peer_check: float = 0.0

    def time_both(self, arguments: Command, prepare: Callable[[Path], None] = lambda _: None) -> tuple[float, float]:
        """Returns the median time of each program, after a round that warms the caches, for 15 seconds or seven rounds."""
        rounds: list[list[float]] = []
        while len(rounds) < 8 or (len(rounds) < 300 and sum(map(sum, rounds)) < 15_000):
            rounds.append([])
            for program, directory in [(self.peer, self.peer_copy), (self.ours, self.our_copy)]:
                prepare(directory)
                rounds[-1].append(time_process([program, *arguments], directory))
        peer, ours = map(statistics.median, zip(*rounds[1:], strict=True))
        return peer, ours

    def check(self) -> Iterator[str]:
        delete_import_state(self.our_copy)
        self.peer_check, ours = self.time_both(["check"])
        yield format_ratio("check, no manifest", self.peer_check, ours)
        time_process([self.ours, "reimport"], self.our_copy)
        time_process([self.peer, "check", "--reimport-assets"], self.peer_copy)
        yield format_ratio("check, with a manifest", *self.time_both(["check"]))

    def reimport(self) -> Iterator[str]:
        yield format_ratio(
            "first check --reimport-assets", *self.time_both(["check", "--reimport-assets"], delete_import_state)
        )
        yield format_ratio("check --reimport-assets, nothing changed", *self.time_both(["check", "--reimport-assets"]))

    def commands(self) -> Iterator[str]:
        time_process([self.ours, "reimport"], self.our_copy)
        for name, cost in measure_commands(
            self.ours, self.our_copy, str(min(self.our_copy.rglob("*.png"))), run_count=5
        ):
            yield f"{name} | | {cost.milliseconds:.1f} | {cost.megabytes:.0f} MB"

    def library(self) -> Iterator[str]:
        command: Command = ["cargo", "bench", "--quiet", "--bench", "library", "--", self.our_copy]
        for line in subprocess.run(command, cwd=REPOSITORY, check=True, stdout=PIPE).stdout.splitlines():
            _, job, median, p99 = line.decode().split("\t")
            yield self.format_latency(f"library {job}", float(median), float(p99))

    def editor(self) -> Iterator[str]:
        _, *times = time_lsp_edits(self.ours, self.our_copy)
        yield self.format_latency(
            "lsp didChange to diagnostic", statistics.median(times), sorted(times)[-len(times) // 100]
        )

    def patterns(self) -> Iterator[str]:
        """5,000 patterns in 50 scripts, a fifth of them with a wildcard directory, against the same without them."""
        images = sorted(path.relative_to(self.our_copy) for path in self.our_copy.rglob("*.png"))
        sampled_images = (images[i * len(images) // 5000] for i in range(5000))
        paths = [f"{p.parent}/{p.stem}{{n}}.png" if i % 5 else f"{{n}}/{p.name}" for i, p in enumerate(sampled_images)]
        scanned_directory, hidden_directory = self.our_copy / "patterns", self.our_copy / ".patterns"
        hidden_directory.mkdir()
        for i in range(50):
            lines = (f'    show(f"res://{path}")\n' for path in paths[i::50])
            (hidden_directory / f"p{i}.py").write_text("def f(n):\n" + "".join(lines))
        rounds = []
        for _ in range(15):
            without = time_process([self.ours, "check", "--all"], self.our_copy)
            hidden_directory.rename(scanned_directory)
            rounds.append((without, time_process([self.ours, "check", "--all"], self.our_copy)))
            scanned_directory.rename(hidden_directory)
        before, after = map(statistics.median, zip(*rounds, strict=True))
        yield f"check --all with 5,000 patterns | | {after:.1f} | {after / before - 1:+.0%}"

    def move(self) -> Iterator[str]:
        times = []
        for program, directory in [(self.peer, self.peer_copy), (self.ours, self.our_copy)]:
            time_process([program, "check", "--reimport-assets"], directory)
            (directory / "art").rename(directory / "pictures")
            os.sync()
            times.append(time_process([program, "check", "--reimport-assets"], directory))
        yield format_ratio("art/ moved, check --reimport-assets", *times)

    def format_latency(self, job: str, median: float, p99: float) -> str:
        speedup = f"{self.peer_check / median:,.0f}x, " if self.peer_check and ("re-" in job or "lsp" in job) else ""
        return f"{job} | | {median:.2f} | {speedup}p99 {p99:.2f}"


def format_ratio(job: str, peer: float, ours: float) -> str:
    return f"{job} | {peer:,.1f} | {ours:.1f} | {peer / ours:.1f}x"


def time_lsp_edits(program: Path, root: Path) -> Iterator[float]:
    """Yields the milliseconds to the first diagnostics, then from each change of a reference to its diagnostic."""
    scene = next(path for path in sorted(root.rglob("*.ptscn")) if ".png" in path.read_text())
    with Server([program, "lsp"], root) as server:
        server.send(id=1, method="initialize", params={"capabilities": {}})
        for version in range(301):
            document = {"uri": scene.as_uri(), "version": version, "languageId": "toml"}
            text = scene.read_text().replace(".png", f"{version}x.png", 1)
            start_time = time.perf_counter()
            if version:
                change = {"textDocument": document, "contentChanges": [{"text": text}]}
                server.send(method="textDocument/didChange", params=change)
            else:
                server.send(method="textDocument/didOpen", params={"textDocument": document | {"text": text}})
            server.wait_for(b"%dx.png" % version)
            yield (time.perf_counter() - start_time) * 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peer", type=Path)
    parser.add_argument("projects", type=Path, nargs="+")
    parser.add_argument("--only", default="check,reimport,commands,library,editor", help="move takes minutes")
    args = parser.parse_args()
    subprocess.run(["cargo", "build", "--quiet", "--release", "--bin", "pite"], cwd=REPOSITORY, check=True)
    peer = args.peer.resolve()
    for project in [project.resolve() for project in args.projects]:
        with tempfile.TemporaryDirectory() as scratch:
            ours, peer_copy = (Path(scratch).resolve() / name for name in ("ours", "peer"))
            for copy in (ours, peer_copy):
                subprocess.run(["cp", "-R", project, copy], check=True)
            os.sync()
            bench = Bench(REPOSITORY / "target/release/pite", peer, ours, peer_copy)
            print(f"\n| {project.name} | engine, ms | ours, ms | |\n|---|--:|--:|---|")
            for section in args.only.split(","):
                for row in getattr(bench, section)():
                    print(f"| {row} |", flush=True)


if __name__ == "__main__":
    main()
