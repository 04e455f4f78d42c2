"""Water level. Cut from the demo."""

import math

from .mixer import play_sound


def compute_level(hour):
    return math.sin(hour / 12.4 * math.tau)


def announce_flood():
    play_sound("water", "surge")
