"""The state of one play session."""

from collections import Counter

from .gear import RODS
from .weather import DayPhase, Weather, forecast_weather


class Session:
    def __init__(self):
        self.coins = 150.0
        self.day = 0
        self.phase = DayPhase.DAWN
        self.weather = Weather.CLEAR
        self.heading = 0
        self.tension = 0.0
        self.rod = RODS[0]
        self.catches = Counter()

    def advance_phase(self):
        self.phase = DayPhase((self.phase + 1) % len(DayPhase))
        if self.phase is DayPhase.DAWN:
            self.day += 1
            self.weather = forecast_weather(self.weather)

    def try_spend(self, cost):
        if cost > self.coins:
            return False
        self.coins -= cost
        return True


session = Session()
