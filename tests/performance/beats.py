"""Patterns as a producer draws them."""

import numpy as np

from stylebridge.engine.music.clip import BEAT, Clip, Metre, make_notes

KICK, SNARE, CLAP, HAT, RIDE = 36, 38, 39, 42, 51
BACKBEAT = {KICK: "x.......x.x.....", SNARE: "....x.......x...", HAT: "x.x.x.x.x.x.x.x."}
FUNK = {KICK: "x.x.......x..x..", SNARE: "....x..x.x..x..x", HAT: "xxxxxxxxxxxxxxxx"}


def draw(lanes, bars=4, velocity=80, tempo=100, beats=4):
    """Each lane is one bar, in as many equal steps as it has signs."""
    hits = sorted(
        ((bar * len(steps) + step) * beats * BEAT // len(steps), pitch)
        for pitch, steps in lanes.items()
        for bar in range(bars)
        for step, sign in enumerate(steps)
        if sign == "x"
    )
    onset, pitch = np.array(hits).T
    notes = make_notes(onset, BEAT // 8, pitch, velocity)
    return Clip(notes, bars * beats * BEAT, tempo, (Metre(beats, 4),), drums=True)


def at(clip, pitch, *sixteenths):
    """Which notes are this drum, on these sixteenths of a bar if any are given."""
    step = clip.notes["onset"] * 4 // BEAT % 16
    return (clip.notes["pitch"] == pitch) & (np.isin(step, sixteenths) | (not sixteenths))
