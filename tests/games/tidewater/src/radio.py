from collections import deque

import pite
from tide import mixer
from tide.resources import PROJECT_ROOT


def read_playlist(station):
    lines = (PROJECT_ROOT / "radio" / f"{station}.m3u").read_text(encoding="utf-8").splitlines()
    return deque(f"res://radio/{line}" for line in lines if line and not line.startswith("#"))


class Radio(pite.Node):
    stations = ["shanties"]

    def _ready(self):
        self.playlists = deque(read_playlist(station) for station in self.stations)

    def _process(self, delta):
        if pite.pressed.m:
            self.playlists.rotate()
            mixer.play_interface("static")
        if pite.pressed.n:
            tracks = self.playlists[0]
            tracks.rotate(-1)
            mixer.play_path(tracks[0], gain=0.4)
