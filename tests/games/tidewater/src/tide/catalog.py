"""The species table, which the designer edits in a spreadsheet."""

import csv
import random
from dataclasses import dataclass
from functools import cache

from .resources import open_table


@dataclass(frozen=True)
class Species:
    title: str
    picture: str
    size: str
    price: str

    @property
    def portrait(self):
        return f"res://gfx/fish/{self.picture}"

    @property
    def value(self):
        return float(self.price.replace(",", "."))


@cache
def load_species():
    with open_table("species.csv") as file:
        return [Species(**row) for row in csv.DictReader(file, delimiter=";")]


def roll_species():
    return random.choice(load_species())
