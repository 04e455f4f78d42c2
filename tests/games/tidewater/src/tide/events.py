"""A minimal publish/subscribe bus."""

from collections import defaultdict


class EventBus:
    def __init__(self):
        self._handlers = defaultdict(list)

    def subscribe(self, topic, handler):
        self._handlers[topic].append(handler)

    def on(self, topic):
        def register(handler):
            self.subscribe(topic, handler)
            return handler

        return register

    def publish(self, topic, *args, **kwargs):
        for handler in self._handlers[topic]:
            handler(*args, **kwargs)


bus = EventBus()
