"""Learns a style from the user's own MIDI files."""
