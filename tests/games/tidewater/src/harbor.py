import pite
from tide import bus, mixer, session, settings
from tide.timing import Periodic
from tide.weather import DayPhase


@bus.on("caught")
def record_catch(species):
    session.catches[species.title] += 1
    session.coins += species.value
    mixer.play_sound("jingles", "catch_big" if species.size == "large" else "catch")


class Harbor(Periodic, pite.Node2D):
    interval = 5.0

    def _ready(self):
        self.get_node("Cursor").texture = settings.cursor
        mixer.play_path(settings.startup_jingle)

    def _process(self, delta):
        super()._process(delta)
        if pite.pressed.tab:
            settings.select_next_language()
            mixer.play_interface("toggle")

    def on_interval(self):
        session.advance_phase()
        bus.publish("phase", phase=session.phase)
        match session.phase:
            case DayPhase.DAWN:
                mixer.speak("greeting")
            case DayPhase.NIGHT:
                mixer.speak("farewell")
