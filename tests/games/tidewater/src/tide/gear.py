"""Rods, baits and hulls that the market sells."""

import json
from dataclasses import dataclass, field

from .resources import TABLE_DIRECTORY, get_image


@dataclass
class Gear:
    stem: str
    cost: int
    category = "misc"

    def get_icon(self):
        return get_image(self.category, self.stem)


@dataclass
class Rod(Gear):
    strength: float = 0.5
    cast_sounds: list[str] = field(default_factory=lambda: ["whoosh"])
    category = "rods"


@dataclass
class Bait(Gear):
    category = "baits"


RODS = [
    Rod("bamboo", 0),
    Rod("fiberglass", 20, strength=0.7),
    Rod("carbon", 35, 0.9, ["whoosh", "whip"]),
]

BAITS = {name: Bait(name, cost) for name, cost in [("worm", 1), ("shrimp", 3), ("spinner", 8)]}


def load_hulls():
    document = json.loads((TABLE_DIRECTORY / "hulls.json").read_text(encoding="utf-8"))
    return document["hulls"]


def iterate_stock():
    yield from RODS
    yield from BAITS.values()
