"""The angler's state machine."""

import random

import pite

from . import bus, mixer, session
from .catalog import roll_species


class State:
    clip = "idle"
    duration = 0.0

    def __init__(self):
        self.elapsed = 0.0

    def enter(self):
        pass

    def update(self, delta):
        self.elapsed += delta
        return self.choose_next() if self.elapsed >= self.duration else None

    def choose_next(self):
        return Resting()


class Resting(State):
    def choose_next(self):
        return Casting() if pite.pressed.space else None


class Casting(State):
    clip = "cast"
    duration = 0.5

    def enter(self):
        mixer.play_sound("rod", random.choice(session.rod.cast_sounds))

    def choose_next(self):
        mixer.play_cue(mixer.SPLASH)
        return Waiting()


class Waiting(State):
    duration = 1.0

    def choose_next(self):
        return Reeling(roll_species())


class Reeling(State):
    clip = "reel_in"
    duration = 1.5

    def __init__(self, species):
        super().__init__()
        self.species = species

    def enter(self):
        mixer.play_sound("rod", "ratchet", 0.8)
        bus.publish("hooked", self.species)

    def update(self, delta):
        session.tension = random.random()
        return super().update(delta)

    def choose_next(self):
        if session.tension > session.rod.strength:
            mixer.play_cue(mixer.LINE_SNAP)
            return Resting()
        bus.publish("caught", self.species)
        return Cheering()


class Cheering(State):
    clip = "cheer"
    duration = 0.75
