"""Generates small random projects in which names flow through several constructs to the engine."""
