"""Harbor master's quests. Each one awards a stamp for the logbook."""

import xml.etree.ElementTree as ElementTree

from .resources import TABLE_DIRECTORY


class Quest:
    def __init__(self, element):
        self.title = element.findtext("title")
        self.catch_count = int(element.get("catches"))
        self.stamp = element.find("stamp").attrib["image"]
        self.fanfare = element.findtext("fanfare", "res://snd/jingles/quest.wav")


class QuestLog:
    def __init__(self):
        root = ElementTree.parse(TABLE_DIRECTORY / "quests.xml").getroot()
        self._open_quests = list(map(Quest, root.iter("quest")))

    def pop_completed(self, catch_count):
        while self._open_quests and self._open_quests[0].catch_count <= catch_count:
            yield self._open_quests.pop(0)
