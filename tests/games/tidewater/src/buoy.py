import pite
from tide import mixer, session
from tide.timing import Periodic
from tide.weather import DayPhase, Weather


class Buoy(Periodic, pite.Sprite2D):
    interval = 3.0
    paint = "red"
    chime = "bell_high"

    def on_interval(self):
        path = f"res://gfx/buoys/{self.paint}.png"
        if session.phase >= DayPhase.DUSK:
            path = path.removesuffix(".png") + "_lit.png"
        self.texture = path
        if session.weather is Weather.FOG:
            mixer.play_sound("buoys", self.chime)
