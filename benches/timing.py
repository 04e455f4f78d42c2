"""Measures whole processes, for compare.py and awkward.py."""

import contextlib
import json
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from subprocess import PIPE
from typing import NamedTuple, Self

REPOSITORY = Path(__file__).resolve().parent.parent
Command = list[str | Path]


class Cost(NamedTuple):
    milliseconds: float
    megabytes: float


def time_process(command: Command, directory: Path) -> float:
    """Returns the milliseconds that `command` takes. `subprocess` would add a tenth to the shortest."""
    redirections = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    environment = dict(os.environ)
    with contextlib.chdir(directory):
        start_time = time.perf_counter()
        _, wait_status = os.waitpid(
            os.posix_spawn(command[0], tuple(command), environment, file_actions=redirections), 0
        )
        elapsed = (time.perf_counter() - start_time) * 1e3
    if (status := os.waitstatus_to_exitcode(wait_status)) not in (0, 1):
        raise SystemExit(f"{command} failed with status {status}")
    return elapsed


def measure_cost(command: Command, directory: Path, run_count: int) -> Cost:
    """Returns the median time and the peak memory of `command`. The run under GNU `time` also warms the caches."""
    result = subprocess.run(["time", "-f", "%M", *command], cwd=directory, capture_output=True, text=True, check=False)
    kibibytes = int(result.stderr.split()[-1])
    return Cost(statistics.median(time_process(command, directory) for _ in range(run_count)), kibibytes * 1024 / 1e6)


class Server:
    """A child process with piped streams, which is killed at the end of the `with` block."""

    def __init__(self, command: Command, directory: Path) -> None:
        self.start_time = time.perf_counter()
        self.process = subprocess.Popen(command, cwd=directory, stdin=PIPE, stdout=PIPE)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()

    def send(self, **message: object) -> None:
        body = json.dumps(message).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def wait_for(self, expected_bytes: bytes) -> None:
        while expected_bytes not in self.output.read(int(self.output.readline().split()[1]) + 2):
            pass

    def get_current_cost(self) -> Cost:
        elapsed = (time.perf_counter() - self.start_time) * 1e3
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return Cost(elapsed, int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6)


def start_watch(program: Path, root: Path) -> Cost:
    with Server([program, "check", "--watch", "--json"], root) as watch:
        watch.output.readline()
        return watch.get_current_cost()


def start_lsp(program: Path, root: Path) -> Cost:
    """The server answers a request only after it has published its diagnostics."""
    with Server([program, "lsp"], root) as server:
        server.send(id=1, method="initialize", params={"capabilities": {}, "rootUri": root.as_uri()})
        server.send(method="initialized", params={})
        server.send(id="last", method="shutdown")
        server.wait_for(b'"id":"last"')
        return server.get_current_cost()


def measure_commands(program: Path, root: Path, moved_path: str, run_count: int) -> Iterator[tuple[str, Cost]]:
    """`moved_path` is the argument for `mv`. The project must have a manifest."""
    checks = ["check", "check --all", "check --deep"]
    checks += [f"check --format {name}" for name in ("short", "json", "github", "sarif")]
    commands: dict[str, Command] = {name: [*name.split()] for name in [*checks, "reimport", "unused"]}
    commands["mv --dry-run"] = ["mv", "--dry-run", moved_path, "moved/"]
    commands["why"] = ["why", min(root.rglob("*.png"))]
    commands["render"] = ["render", "-o", "../out.png"]
    for name, arguments in commands.items():
        yield name, measure_cost([program, *arguments], root, run_count)
    for name, start in [("check --watch, start-up", start_watch), ("lsp, start-up", start_lsp)]:
        yield name, sorted(start(program, root) for _ in range(run_count))[run_count // 2]
