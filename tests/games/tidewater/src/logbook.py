import os

import pite
from tide import bus, mixer, session
from tide.quests import QuestLog


class Logbook(pite.Sprite2D):
    def _ready(self):
        self.quest_log = QuestLog()
        bus.subscribe("caught", self.add_entry)

    def add_entry(self, species):
        self.get_node("Portrait").texture = species.portrait
        self.show_sketch(species)
        mixer.play_interface("page")
        for quest in self.quest_log.pop_completed(session.catches.total()):
            self.get_node("Stamp").texture = quest.stamp
            mixer.play_path(quest.fanfare)

    def show_sketch(self, species):
        # Only some species have a sketch.
        path = os.path.join("gfx", "sketches", species.picture)
        if os.path.exists(path):
            self.get_node("Sketch").texture = f"res://{path}"
