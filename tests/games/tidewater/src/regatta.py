import pite
from tide import mixer


class Regatta(pite.Node2D):
    def _ready(self):
        self.get_node("Flag").texture = "res://gfx/regatta/flag_go.png"
        mixer.play_sound("horns", "starter")
