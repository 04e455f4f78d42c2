"""User settings, read once from config/settings.ini."""

import configparser
from itertools import cycle

from .resources import get_config_path

LANGUAGES = ("en", "de", "fr")

_parser = configparser.ConfigParser()
_parser.read(get_config_path("settings.ini"), encoding="utf-8")
_language_cycle = cycle(LANGUAGES)

language = "en"
master_volume = _parser.getfloat("audio", "volume", fallback=1.0)
cursor = _parser["theme"]["cursor"]
startup_jingle = _parser.get("audio", "jingle")


def select_next_language():
    global language
    language = next(_language_cycle)
