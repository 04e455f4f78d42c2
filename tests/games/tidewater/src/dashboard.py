import pite
from tide import session

COMPASS_POINTS = "n ne e se s sw w nw".split()
GAUGE_STEP_COUNT = 5


class Dashboard(pite.Node2D):
    needle = pite.child("Compass")
    gauge = pite.child("Gauge")

    def _process(self, delta):
        self.needle.frame = "needle_" + COMPASS_POINTS[session.heading // 45]
        self.draw_gauge(session.tension)
        self.get_node("Forecast").frame = f"icon_{session.weather.slug}"
        self.get_node("Purse").text = f"{session.coins:.2f}"

    def draw_gauge(self, fraction):
        for step in range(GAUGE_STEP_COUNT):
            if fraction * GAUGE_STEP_COUNT < step + 1:
                self.gauge.frame = "gauge_" + str(step).zfill(2)
                break
