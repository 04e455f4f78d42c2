"""The unit of the grammar."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Template:
    """One step of a flow, as Python source with placeholders.

    | Placeholder              | Expansion                                                               |
    |--------------------------|-------------------------------------------------------------------------|
    | `NEXT expression`        | The statements of the remaining steps, with `expression` as their input |
    | `$in`                    | The input expression; a step evaluates it exactly once                  |
    | `$text`, `$other`        | The flow's initial value, and a second value, both without quotes       |
    | `$directory`, `$suffix`  | The directory and the extension of the flow's assets                    |
    | `$module`                | The module that holds `definitions`                                     |
    | `$depth`                 | The number of directories between that module and the project root      |
    | `$name` (any other name) | An identifier that is unique to this step                               |
    | `~name`                  | A unique name in `definitions`, imported where necessary                |
    """

    body: str
    definitions: str = ""
    """Top-level statements, for a random module."""
    members: str = ""
    """Statements for the body of the node's class."""
    props: str = ""
    """TOML for the node's props."""
    files: dict[str, str] = field(default_factory=dict)
    """Data files by path."""
    transform: Callable[[str], str] | None = None
    """What the step does to a value."""
    value_suffixes: tuple[str, ...] = ("",)
    """A source produces `$text` followed by each of these."""

    @property
    def leaves_method(self) -> bool:
        """Whether the remaining steps run outside the node's method, and so have no access to the node."""
        return "NEXT" in self.definitions
