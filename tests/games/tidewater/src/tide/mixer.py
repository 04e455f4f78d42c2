"""Sound playback."""

import random
from functools import partial
from typing import NamedTuple

import pite

from . import settings
from .resources import PROJECT_ROOT, to_resource

SOUND_TEMPLATE = "res://snd/{group}/{name}.wav"


class Cue(NamedTuple):
    group: str
    name: str
    take_count: int = 1
    gain: float = 1.0

    def choose_path(self):
        name = self.name
        if self.take_count > 1:
            name += "-%d" % random.randrange(self.take_count)
        return SOUND_TEMPLATE.format(group=self.group, name=name)


SPLASH = Cue("water", "splash", take_count=3, gain=0.7)
OAR = Cue("water", "oar", 2)
LINE_SNAP = Cue(group="rod", name="snap")


def play_path(path, gain=1.0):
    pite.play(path, volume=gain * settings.master_volume)


def play_cue(cue):
    play_path(cue.choose_path(), cue.gain)


def play_sound(group, name, gain=1.0):
    play_path(SOUND_TEMPLATE.format(group=group, name=name), gain)


play_interface = partial(play_sound, "menu", gain=0.5)


def speak(line):
    play_path("/".join(["res://voice", settings.language, line + ".wav"]))


def list_ambient_loops():
    directory = PROJECT_ROOT / "snd" / "ambient"
    return [to_resource(path.relative_to(PROJECT_ROOT).as_posix()) for path in sorted(directory.glob("loop_*.wav"))]
