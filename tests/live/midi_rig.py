"""A live stream whose clock and output are in the test's hands."""

from functools import cache
from itertools import cycle

import numpy as np

from stylebridge.bridge.midi.state import Settings
from stylebridge.bridge.midi.stream import Stream
from stylebridge.engine.models.performance.live import LiveTouch
from stylebridge.engine.styles import store
from stylebridge.engine.styles.file import LearnedStyle, shapes
from stylebridge.weights import SHIPPED

PHRASE = [48, 64, 67, 72, 71, 55, 74, 79, 77, 43, 76, 72, 69, 53, 65, 60]
GROOVE = [36, 42, 42, 42, 38, 42, 42, 38] * 2


@cache
def touch():
    return LiveTouch(SHIPPED, learned=False)


def shelve(name, like):
    """Put a learned style on the shelf whose live touch is that of a built-in style."""
    with np.load(SHIPPED / "live.npz") as file:
        live, row = dict(file), file["styles"].tolist().index(like)
    live |= {key: live[key][[row]] for key in ("before", "after", "decide")}
    metadata = {"touch": {"spread": [2, 0, 0]}, "live": {"spread": live["spreads"][row].tolist()}}
    clip = {key: np.zeros(shape) for key, shape in shapes()["touch"].items()}
    path = store.place_for(name, replace=True)
    path.with_suffix(".new").write_bytes(
        LearnedStyle(metadata, {"touch": clip, "live": live}).to_bytes()
    )
    return path.with_suffix(".new").replace(path)


class Desk:
    def __init__(self, models=None, **settings):
        self.now, self.out = 100.0, []
        self.stream = Stream(
            models or touch(),
            Settings(**settings),
            lambda m: self.out.append(list(m)),
            lambda: self.now,
        )

    def send(self, *messages, gap=0.125):
        """What comes out for these messages."""
        before = len(self.out)
        for message in messages:
            self.stream.receive(message)
            self.now += gap
        return self.out[before:]

    def play(self, pitches, channels=(0,)):
        """The velocities that come out for notes played at 80."""
        return [
            self.send([0x90 | channel, pitch, 80], [0x80 | channel, pitch, 0])[0][2]
            for pitch, channel in zip(pitches, cycle(channels))
        ]
