"""Data sets and recipes of the networks that plan chords and write voices."""
