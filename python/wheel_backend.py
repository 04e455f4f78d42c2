"""maturin's build backend, with the native program added to the wheel.

maturin builds either an extension module or a program. This builds the program first and leaves it in
the wheel's data folder, from where pip installs it as a script.
"""

import json
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin
from maturin import build_sdist, get_requires_for_build_sdist, get_requires_for_build_wheel

__all__ = ["build_sdist", "build_wheel", "get_requires_for_build_sdist", "get_requires_for_build_wheel"]

PROGRAM = "pite-assets"
DATA = Path("pite._native.data")


@contextmanager
def stage_program_in_data_directory() -> Iterator[None]:
    command = ["cargo", "build", "--release", "--locked", "--bin", PROGRAM, "--message-format=json-render-diagnostics"]
    messages = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    (executable,) = filter(None, (json.loads(message).get("executable") for message in messages))
    (DATA / "scripts").mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy2(executable, DATA / "scripts")
        yield
    finally:
        shutil.rmtree(DATA)


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    with stage_program_in_data_directory():
        return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))
