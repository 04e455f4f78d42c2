"""Runs a Pite project against a recording stub of the engine, with seeded random input.

Usage: player.py PROJECT [FRAME_COUNT]

Prints a JSON object: `failures`, the `files` and `frames` that were loaded, and the `digests` of the loaded assets.
"""

import hashlib
import json
import os
import random
import sys
import tomllib
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

DEFAULT_FRAME_COUNT = 6000
FRAME_SECONDS = 0.25
KEY_PROBABILITY = 0.2
NODE_TYPES = ("Node", "Node2D", "Sprite2D", "AnimatedSprite2D", "Camera2D", "Label", "Area2D", "CharacterBody2D")


class Recorder:
    """Loads files from the working directory, and records each load and each failure."""

    def __init__(self) -> None:
        self.root = Path.cwd()
        self.failures: set[str] = set()
        self.files: set[str] = set()
        self.frames: set[tuple[str, str]] = set()
        self.digests: list[str] = []
        self.contents: dict[str, bytes] = {}

    def record_audit_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path = Path(os.path.abspath(os.fsdecode(arguments[0])))
            if path.is_relative_to(self.root) and path.is_file():
                self.files.add(path.relative_to(self.root).as_posix())

    def read_file(self, reference: str) -> bytes | None:
        if reference not in self.contents:
            try:
                self.contents[reference] = Path(reference.removeprefix("res://")).read_bytes()
            except OSError:
                self.failures.add(f"missing file {reference}")
        return self.contents.get(reference)

    def load_asset(self, reference: str) -> None:
        if content := self.read_file(reference):
            self.digests.append(hashlib.sha256(content).hexdigest()[:12])

    def load_atlas(self, reference: str) -> Any:
        self.load_asset(reference.removesuffix(".atlas.json") + ".png")
        return json.loads(self.read_file(reference) or '{"frames": {}}')

    def load_frame(self, atlas: str, frame: str) -> None:
        if frame in self.load_atlas(atlas)["frames"]:
            self.frames.add((os.path.normpath(atlas.removeprefix("res://")), frame))
        else:
            self.failures.add(f"unknown frame {frame} in {atlas}")

    def load_animation(self, atlas: str, name: str) -> None:
        if animation := self.load_atlas(atlas).get("animations", {}).get(name):
            for frame in animation["frames"]:
                self.load_frame(atlas, frame)
        else:
            self.failures.add(f"unknown animation {name} in {atlas}")

    def call_guarded(self, callback: Callable[..., object], *arguments: object) -> None:
        try:
            callback(*arguments)
        except Exception as error:  # noqa: BLE001 (the engine logs any script error and continues)
            self.failures.add(repr(error))


recorder = Recorder()


class Node:
    """The base of every node type. Assigning to a property that names an asset loads that asset."""

    name: str
    atlas: str
    _parent: "Node"
    _children: list["Node"]

    def __setattr__(self, key: str, value: Any) -> None:
        super().__setattr__(key, value)
        if key == "texture" and value:
            recorder.load_asset(value)
        elif key == "atlas" and value:
            recorder.load_atlas(value)
        elif key == "frame" and isinstance(value, str):
            recorder.load_frame(self.atlas, value)
        elif key in ("animation", "autoplay"):
            recorder.load_animation(self.atlas, value)

    def play(self, animation: str) -> None:
        self.animation = animation

    def get_node(self, path: str) -> "Node":
        node = self
        for name in path.split("/"):
            node = node._parent if name == ".." else next(child for child in node._children if child.name == name)
        return node

    def _ready(self) -> None:
        pass

    def _process(self, delta: float) -> None:
        pass


class Keyboard:
    """Reports a random state for each key. It does not consume the game's own random sequence."""

    rng = random.Random(0)

    def __getattr__(self, key: str) -> bool:
        return self.rng.random() < KEY_PROBABILITY


def create_engine_module() -> types.ModuleType:
    def list_frames(atlas: str) -> list[str]:
        return sorted(recorder.load_atlas(atlas)["frames"])

    module = types.ModuleType("pite")
    vars(module).update(
        dict.fromkeys(NODE_TYPES, Node),
        play=lambda path, volume=1.0: recorder.load_asset(path),
        frames=list_frames,
        child=lambda path: property(lambda node: node.get_node(path)),
        node=lambda path: property(lambda node: node.get_node(path)),
        pressed=Keyboard(),
        held=Keyboard(),
    )
    return module


def load_script_class(script: dict[str, str]) -> Any:
    path = Path(script["path"].removeprefix("res://"))
    if path.stem not in sys.modules:
        sys.path.insert(0, str(path.parent.resolve()))
        module = sys.modules[path.stem] = types.ModuleType(path.stem)
        module.__file__ = path.name
        exec(compile(path.read_bytes(), path, "exec"), vars(module))  # noqa: S102
    return getattr(sys.modules[path.stem], script["class"])


def read_toml(reference: str) -> dict[str, Any]:
    return tomllib.loads(Path(reference.removeprefix("res://")).read_text(encoding="utf-8"))


def attach_node(node: Node, parent: Node) -> None:
    node._parent = parent
    parent._children.append(node)


def instantiate_scene(reference: str, overrides: dict[str, Any]) -> Node:
    scene = read_toml(reference)
    nodes: dict[str, Node] = {}
    for row in scene["node"]:
        node = nodes[row["id"]] = load_script_class(row["script"])() if "script" in row else Node()
        node.name, node._children = row["name"], []
        if "parent" in row:
            attach_node(node, nodes[row["parent"]])
        props = row.get("props", {})
        for target, value in overrides.items():
            node_id, key = target.split(".", 1)
            if node_id == row["id"]:
                props[key] = value
        # A frame or an animation is looked up in the atlas.
        for key in sorted(props, key=lambda key: key != "atlas"):
            setattr(node, key, props[key])
    for row in scene.get("instance", []):
        attach_node(instantiate_scene(row["scene"], row.get("overrides", {})), nodes[row.get("parent", scene["root"])])
    return nodes[scene["root"]]


def walk_post_order(node: Node) -> Iterator[Node]:
    for child in node._children:
        yield from walk_post_order(child)
    yield node


def run_game(frame_count: int) -> None:
    project = read_toml("pite.toml").get("project", {})
    if icon := project.get("icon"):
        recorder.load_asset(icon)
    nodes = list(walk_post_order(instantiate_scene(project.get("main_scene", "scenes/main.ptscn"), {})))
    for node in nodes:
        recorder.call_guarded(node._ready)
    for _ in range(frame_count):
        for node in nodes:
            recorder.call_guarded(node._process, FRAME_SECONDS)


def main() -> None:
    os.chdir(sys.argv[1])
    recorder.root = Path.cwd()
    sys.dont_write_bytecode = True
    sys.modules["pite"] = create_engine_module()
    sys.addaudithook(recorder.record_audit_event)
    random.seed(0)
    recorder.call_guarded(run_game, int(sys.argv[2]) if len(sys.argv) > 2 else DEFAULT_FRAME_COUNT)
    print(json.dumps({name: sorted(getattr(recorder, name)) for name in ("failures", "files", "frames", "digests")}))


if __name__ == "__main__":
    main()
