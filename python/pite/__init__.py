"""Pite's assets, for tests and tools that run outside the engine."""

from pite._native import Batch, Delta, Diagnostic, Error, Project, Quad, Scene, Sprite2D, frames, pack

__all__ = ["Batch", "Delta", "Diagnostic", "Error", "Project", "Quad", "Scene", "Sprite2D", "frames", "pack"]
