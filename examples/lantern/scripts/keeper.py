import pite
import sounds


class Keeper(pite.Sprite2D):
    speed: float = 40.0
    clock: float = 0.0

    def _process(self, delta: float) -> None:
        self.clock += delta
        direction = int(bool(pite.held.right)) - int(bool(pite.held.left))
        self.position.x += direction * self.speed * delta
        was = self.frame
        self.frame = "keeper_step" if direction and self.clock % 0.4 < 0.2 else "keeper_idle"
        if self.frame != was:
            sounds.footstep()
        if pite.pressed.space:
            pite.play(sounds.CHIME)
