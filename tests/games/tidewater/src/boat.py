import pite
from tide import bus, mixer, session
from tide.gear import load_hulls
from tide.states import Resting


class Boat(pite.Node2D):
    def _ready(self):
        self.hulls = load_hulls()
        self.hull_index = 0
        self.apply_hull(self.hulls[0])
        bus.subscribe("refit", self.refit)

    def apply_hull(self, hull):
        self.get_node("Hull").texture = "res://" + hull["sprite"]
        self.horn = hull.get("horn", "reed")

    def refit(self):
        self.hull_index = (self.hull_index + 1) % len(self.hulls)
        self.apply_hull(self.hulls[self.hull_index])

    def _process(self, delta):
        turn = int(bool(pite.held.right)) - int(bool(pite.held.left))
        if turn:
            session.heading = (session.heading + 45 * turn) % 360
            mixer.play_cue(mixer.OAR)
        if pite.pressed.up:
            mixer.play_sound("horns", self.horn)


class Angler(pite.Node2D):
    def _ready(self):
        self.body = self.get_node("Body")
        self.switch_state(Resting())

    def switch_state(self, state):
        self.state = state
        self.body.play(state.clip)
        state.enter()

    def _process(self, delta):
        if (next_state := self.state.update(delta)) is not None:
            self.switch_state(next_state)
