import math

import pite


class Moth(pite.AnimatedSprite2D):
    clock: float = 0.0

    def _process(self, delta: float) -> None:
        self.clock += delta
        self.position.y += math.cos(self.clock * 3) * 12 * delta
