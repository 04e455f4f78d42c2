import random

import pite
from tide import bus, mixer, session
from tide.resources import get_image
from tide.timing import Periodic
from tide.weather import list_overlays


class Sky(Periodic, pite.Sprite2D):
    interval = 0.5
    overlay = pite.child("Overlay")

    def _ready(self):
        self.tick_count = 0
        self.ambient_loops = mixer.list_ambient_loops()
        bus.subscribe("phase", self.show_phase)

    def show_phase(self, phase):
        self.texture = get_image("sky", phase.name.lower())
        mixer.play_path(random.choice(self.ambient_loops), 0.3)

    def on_interval(self):
        self.tick_count += 1
        if overlays := list_overlays(session.weather):
            self.overlay.texture = overlays[self.tick_count % len(overlays)]
        self.overlay.visible = bool(overlays)
