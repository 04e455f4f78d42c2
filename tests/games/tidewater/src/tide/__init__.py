"""Game rules and services. The scripts beside this package only bind them to nodes."""

from .events import bus
from .session import session

__all__ = ["bus", "session"]
