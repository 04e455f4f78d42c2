"""The game's sounds, in one place."""

import random

import pite

SFX = "res://sfx/"
CHIME = SFX + "chime.wav"


def footstep() -> None:
    pite.play(f"{SFX}step_{random.randint(1, 2)}.wav", volume=0.4)
