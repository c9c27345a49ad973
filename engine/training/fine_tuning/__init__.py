"""Styles that users learn from their own MIDI files: how they are learned, stored and played."""
