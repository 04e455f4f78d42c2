"""The forecast and the time of day."""

import random
from enum import Enum, IntEnum, auto


class Weather(Enum):
    CLEAR = auto()
    RAIN = auto()
    FOG = auto()

    @property
    def slug(self):
        return self.name.lower()


class DayPhase(IntEnum):
    DAWN = 0
    NOON = 1
    DUSK = 2
    NIGHT = 3


TRANSITIONS = {
    Weather.CLEAR: [Weather.CLEAR, Weather.RAIN, Weather.FOG],
    Weather.RAIN: [Weather.CLEAR, Weather.RAIN],
    Weather.FOG: [Weather.CLEAR],
}


def forecast_weather(today):
    return random.choice(TRANSITIONS[today])


def list_overlays(weather):
    if weather is Weather.RAIN:
        return [f"res://gfx/weather/rain_{number}.png" for number in range(1, 5)]
    if weather is Weather.FOG:
        return [f"res://gfx/weather/fog_{density}.png" for density in ("thin", "thick")]
    return []
