"""Composes templates into flows, and flows into a project."""

import itertools
import random
import re
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

from . import assets, sources, steps
from .modules import Module
from .sinks import NODE_SINKS, SOUND_SINKS, AssetKind, Sink
from .template import Template

# A module imports only itself and later modules. The first one is the attached script.
MODULE_NAMES = ("actors", "helpers", "core.services", "core.tables")
EXTENSIONS = {AssetKind.SOUND: ".wav", AssetKind.IMAGE: ".png"}
INITIAL_FRAME = "initial"
DEAD_ASSETS_PER_FLOW = 2


@dataclass
class GeneratedProject:
    files: dict[str, bytes] = field(default_factory=dict)
    dead_files: set[str] = field(default_factory=set)
    """Assets whose names occur in no source."""
    dead_frames: set[tuple[str, str]] = field(default_factory=set)
    computed_files: set[str] = field(default_factory=set)
    """Assets whose names are computed from other text. They may be reported as unconfirmed even if they are loaded."""
    computed_frames: set[tuple[str, str]] = field(default_factory=set)

    def write_files(self, directory: Path) -> None:
        for path, content in self.files.items():
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            (directory / path).write_bytes(content)


@dataclass
class Flow:
    """The path of one value from its source to a sink, in the script class of one node."""

    node_id: str
    sink: Sink
    is_path: bool
    """Whether the value is a whole path at the current step."""
    values: dict[str, bool] = field(default_factory=dict)
    """Each value that may reach the current step, and whether it is computed."""
    replaced_paths: dict[str, bool] = field(default_factory=dict)
    """Paths that a later step transforms. A whole path must exist even if it is not loaded."""
    members: list[str] = field(default_factory=list)
    props: list[str] = field(default_factory=list)

    @property
    def directory(self) -> str:
        return f"assets/{self.node_id}"

    def format_path(self, name: str) -> str:
        return f"res://{self.directory}/{name}{EXTENSIONS[self.sink.kind]}"


class ProjectGenerator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.ids = itertools.count(1)
        self.modules = [Module(name) for name in MODULE_NAMES]
        self.scene = 'format_version = 1\nroot = "root"\n\n[[node]]\nid = "root"\ntype = "Node2D"\nname = "Root"\n'
        self.project = GeneratedProject()

    def generate_word(self) -> str:
        return "".join(self.rng.choice("bdgklmnprstvz") + self.rng.choice("aeiou") for _ in range(5))

    def generate_value(self, flow: Flow) -> str:
        return flow.format_path(self.generate_word()) if flow.is_path else self.generate_word()

    def choose_steps(self, sink: Sink, transforms: list[Template], max_count: int) -> list[Template]:
        candidates = [step for step in steps.PROPAGATION_STEPS if is_compatible(step, sink)]
        step_count = self.rng.randint(0, max_count)
        return [self.rng.choice(transforms if self.rng.random() < 0.15 else candidates) for _ in range(step_count)]

    def add_flow(self) -> None:
        sink = self.rng.choice(self.rng.choice([SOUND_SINKS, NODE_SINKS]))
        is_file = sink.kind in EXTENSIONS
        flow = Flow(f"node{next(self.ids)}", sink, is_path=is_file and self.rng.random() < 0.2)
        special_sources = sources.LISTING_SOURCES if flow.is_path else sources.NAME_SOURCES
        candidates = [*sources.LITERAL_SOURCES, *sources.DATA_SOURCES, *special_sources]
        templates = [self.rng.choice([source for source in candidates if is_compatible(source, sink)])]
        if not flow.is_path:
            templates += self.choose_steps(sink, steps.NAME_TRANSFORM_STEPS, max_count=4)
            if is_file:
                templates.append(self.rng.choice(steps.PATH_BUILDER_STEPS))
        if is_file:
            # A transform of every listed file would need files that are listed in turn.
            is_listing = templates[0] in sources.LISTING_SOURCES
            transforms = steps.CONTROL_FLOW_STEPS if is_listing else steps.PATH_TRANSFORM_STEPS
            templates += self.choose_steps(sink, transforms, max_count=2)
        templates.append(sink.template)
        # Members belong to the node's class, so they are out of reach once the flow has left its method.
        for index, template in enumerate(templates):
            if template.leaves_method:
                templates[index + 1 :] = [later for later in templates[index + 1 :] if not later.members]
                break

        body = self.expand_steps(flow, templates, "", module_index=0)
        node_type = "AnimatedSprite2D" if sink.kind is AssetKind.ANIMATION else "Sprite2D"
        class_body = "\n".join([*flow.members, f"def _ready(self):\n{indent_code(body)}"])
        self.modules[0].definitions.append(
            f"class {flow.node_id.title()}(pite.{node_type}):\n{indent_code(class_body)}"
        )
        if is_file:
            self.add_asset_files(flow)
        self.add_nodes(flow, node_type, "" if is_file else self.add_atlas(flow))

    def expand_steps(self, flow: Flow, templates: list[Template], input_expression: str, module_index: int) -> str:
        """Returns the statements for `templates`, which run in the module at `module_index`."""
        template, step_id = templates[0], next(self.ids)
        needs_imported_module = "$module" in template.body or "__file__" in template.definitions
        target_index = self.rng.randrange(max(module_index, int(needs_imported_module)), len(self.modules))
        module, target = self.modules[module_index], self.modules[target_index]
        placeholders = self.track_values(flow, template, is_source=not input_expression)
        placeholders["depth"] = str(target.path.count("/"))
        if "$module" in template.body:
            placeholders["module"] = module.import_module(target, self.rng)

        prelude = ""
        # Python 3.11 restricts the expressions inside an f-string.
        if input_expression and ("{$in" in template.body or self.rng.random() < 0.2):
            prelude, input_expression = f"input_{step_id} = {input_expression}\n", f"input_{step_id}"
        placeholders["in"] = input_expression

        def substitute(text: str, user: Module = target) -> str:
            def expand_placeholder(match: re.Match[str]) -> str:
                unique_name = f"{match[2]}_{step_id}"
                if match[1] == "~":
                    return user.import_name(target, unique_name, self.rng)
                return placeholders.get(match[2], unique_name)

            return re.sub(r"([$~])([A-Za-z]+)", expand_placeholder, text)

        def expand_code(code: str, index: int) -> str:
            def expand_next(match: re.Match[str]) -> str:
                return textwrap.indent(self.expand_steps(flow, templates[1:], match[2], index), match[1])

            code = substitute(textwrap.dedent(code).strip(), self.modules[index])
            return re.sub(r"(?m)^( *)NEXT (.*)$", expand_next, code)

        if template.members:
            flow.members.append(substitute(template.members))
        if template.props:
            flow.props.append(substitute(template.props) + "\n")
        for path, content in template.files.items():
            self.project.files[substitute(path)] = substitute(content).encode()
        if template.definitions:
            target.definitions.append(expand_code(template.definitions, target_index))
        return prelude + expand_code(template.body, module_index)

    def track_values(self, flow: Flow, template: Template, is_source: bool) -> dict[str, str]:
        """Updates `flow.values` with the effect of `template`, and returns its placeholders for values."""
        text, other = self.generate_value(flow), self.generate_value(flow)
        if is_source:
            flow.values = {text + suffix: bool(suffix) for suffix in template.value_suffixes}
        if "$other" in "".join(
            [template.body, template.definitions, template.members, template.props, *template.files.values()]
        ):
            flow.values[other] = False
        if template.transform:
            if flow.is_path:
                flow.replaced_paths |= flow.values
            flow.values = {template.transform(value): True for value in flow.values}
        elif template in steps.NAME_TRANSFORM_STEPS:
            flow.values = dict.fromkeys(flow.values, True)
        if template in steps.PATH_BUILDER_STEPS:
            flow.values = {flow.format_path(name): is_computed for name, is_computed in flow.values.items()}
            flow.is_path = True
        return {"text": text, "other": other, "directory": flow.directory, "suffix": EXTENSIONS.get(flow.sink.kind, "")}

    def add_asset_files(self, flow: Flow) -> None:
        create_asset = assets.create_wav if flow.sink.kind is AssetKind.SOUND else assets.create_png
        dead_references = [flow.format_path(self.generate_word()) for _ in range(DEAD_ASSETS_PER_FLOW)]
        references = flow.replaced_paths | flow.values | dict.fromkeys(dead_references, False)
        for reference, is_computed in references.items():
            path = reference.removeprefix("res://")
            self.project.files[path] = create_asset(path)
            if is_computed:
                self.project.computed_files.add(path)
            if reference in dead_references:
                self.project.dead_files.add(path)

    def add_atlas(self, flow: Flow) -> str:
        """Adds an atlas with the names that `flow` may produce, and returns the props of a node that shows it."""
        atlas, sheet = f"{flow.directory}/sheet.atlas.json", f"{flow.directory}/sheet.png"
        has_animations = flow.sink.kind is AssetKind.ANIMATION
        dead_names = [self.generate_word() for _ in range(DEAD_ASSETS_PER_FLOW)]
        names = [INITIAL_FRAME, *flow.values, *dead_names]
        self.project.files[atlas] = assets.create_atlas("sheet.png", names, has_animations)
        self.project.files[sheet] = assets.create_png(sheet)
        self.project.computed_frames |= {(atlas, name) for name, is_computed in flow.values.items() if is_computed}
        # The frames of any animation count as used.
        if not has_animations:
            self.project.dead_frames |= {(atlas, name) for name in dead_names}
        return f'atlas = "res://{atlas}"\n{"autoplay" if has_animations else "frame"} = "{INITIAL_FRAME}"\n'

    def add_nodes(self, flow: Flow, node_type: str, atlas_props: str) -> None:
        def format_node(node_id: str, name: str, parent_id: str, props: str) -> str:
            header = f'\n[[node]]\nid = "{node_id}"\ntype = "{node_type}"\nname = "{name}"\nparent = "{parent_id}"\n'
            return f"{header}[node.props]\n{props}"

        class_name, own_props = flow.node_id.title(), "".join(flow.props)
        if not flow.sink.targets_child:
            own_props += atlas_props
        self.scene += format_node(flow.node_id, class_name, "root", own_props)
        self.scene += f'[node.script]\npath = "res://{self.modules[0].path}"\nclass = "{class_name}"\n'
        if flow.sink.targets_child:
            self.scene += format_node(f"{flow.node_id}_icon", "Icon", flow.node_id, atlas_props)

    def finish_project(self) -> GeneratedProject:
        self.project.files |= {module.path: module.render_source().encode() for module in self.modules}
        self.project.files |= {"pite.toml": b"", "scenes/main.ptscn": self.scene.encode(), "code/core/__init__.py": b""}
        return self.project


def is_compatible(template: Template, sink: Sink) -> bool:
    return sink.kind is AssetKind.SOUND or not template.leaves_method


def indent_code(code: str) -> str:
    return textwrap.indent(code, "    ")


def generate_project(seed: int, flow_count: int) -> GeneratedProject:
    generator = ProjectGenerator(seed)
    for _ in range(flow_count):
        generator.add_flow()
    return generator.finish_project()
