"""The Python modules of a generated project, and the imports between them."""

import random
import re
from dataclasses import dataclass, field

EXTERNAL_MODULES = [
    "collections", "configparser", "contextlib", "copy", "csv", "dataclasses", "enum", "functools", "glob", "importlib",
    "itertools", "json", "operator", "os", "pathlib", "pite", "random", "re", "tomllib", "types", "typing",
    "xml.etree.ElementTree",
]  # fmt: skip


@dataclass
class Module:
    name: str
    imports: set[str] = field(default_factory=set)
    definitions: list[str] = field(default_factory=list)

    @property
    def path(self) -> str:
        return f"code/{self.name.replace('.', '/')}.py"

    def render_source(self) -> str:
        code = "\n\n\n".join(self.definitions)
        imports = [f"import {name}" for name in EXTERNAL_MODULES if re.search(rf"\b{name}\.", code)]
        return "\n".join([*imports, *sorted(self.imports)]) + f"\n\n\n{code}\n"

    def import_module(self, target: "Module", rng: random.Random) -> str:
        """Adds an import in a random style, and returns an expression for the module `target`."""
        package, _, stem = target.name.rpartition(".")
        styles = [(f"import {target.name}", target.name), (f"import {target.name} as {stem}_alias", f"{stem}_alias")]
        if package:
            styles.append((f"from {'.' if self.name.startswith(package + '.') else package} import {stem}", stem))
        statement, expression = rng.choice(styles)
        self.imports.add(statement)
        return expression

    def import_name(self, target: "Module", name: str, rng: random.Random) -> str:
        """Adds an import in a random style, and returns an expression for `name`, which `target` defines."""
        if target is self:
            return name
        if rng.random() < 0.4:
            return f"{self.import_module(target, rng)}.{name}"
        clause, expression = rng.choice([(name, name), (name, name), (f"{name} as {name}_a", f"{name}_a"), ("*", name)])
        self.imports.add(f"from {target.name} import {clause}")
        return expression
