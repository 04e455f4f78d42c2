"""Timers for nodes."""


class Periodic:
    """A mixin that calls `on_interval` every `interval` seconds."""

    interval = 1.0
    _elapsed = 0.0

    def _process(self, delta):
        self._elapsed += delta
        if self._elapsed >= self.interval:
            self._elapsed = 0.0
            self.on_interval()

    def on_interval(self):
        raise NotImplementedError
