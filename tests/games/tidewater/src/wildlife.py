import random

import pite
from tide import bus, mixer
from tide.timing import Periodic


class Critter(Periodic, pite.Sprite2D):
    """Cycles through its poses, and calls out now and then."""

    poses = ("rest", "move")
    call_chance = 0.1
    pose_index = 0

    @property
    def kind(self):
        return type(self).__name__.lower()

    def on_interval(self):
        self.pose_index = (self.pose_index + 1) % len(self.poses)
        self.frame = "{}/{}".format(self.kind, self.poses[self.pose_index])
        if random.random() < self.call_chance:
            self.call_out()

    def call_out(self):
        mixer.play_sound("animals", self.kind)


class Gull(Critter):
    poses = Critter.poses + ("dive",)


class Seal(Critter):
    interval = 2.0

    def call_out(self):
        super().call_out()
        mixer.play_cue(mixer.SPLASH)


class Shadow(pite.Sprite2D):
    """The outline of the hooked fish under the water."""

    FRAME_BY_SIZE = dict(small="shadow/s", medium="shadow/m", large="shadow/l")

    def _ready(self):
        bus.subscribe("hooked", lambda species: self.show_size(species.size))

    def show_size(self, size):
        self.frame = self.FRAME_BY_SIZE[size]
