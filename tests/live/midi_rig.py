"""A live stream whose clock and output are in the test's hands."""

from collections import Counter
from functools import cache, partial
from itertools import cycle

import numpy as np

from stylebridge.bridge.midi.arranger import Arranger
from stylebridge.bridge.midi.state import Settings
from stylebridge.bridge.midi.stream import Models, Stream
from stylebridge.engine.jobs import Engine
from stylebridge.engine.models.live_harmony.model import HarmonyModel
from stylebridge.engine.models.performance.live import LiveTouch
from stylebridge.engine.styles import store
from stylebridge.engine.styles.file import LearnedStyle, shapes
from stylebridge.weights import SHIPPED

PHRASE = [48, 64, 67, 72, 71, 55, 74, 79, 77, 43, 76, 72, 69, 53, 65, 60]
GROOVE = [36, 42, 42, 42, 38, 42, 42, 38] * 2


@cache
def touch():
    return LiveTouch(SHIPPED, None)


@cache
def harmony_model():
    return HarmonyModel(SHIPPED)


@cache
def engine():
    return Engine()


def store_style(name, like):
    """Store a learned style whose live touch is that of a built-in style."""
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


class Rig:
    """Capture's jobs run at once, unless `jobs` is a list in which to keep them."""

    def __init__(self, models=None, jobs=None, **settings):
        self.now, self.out, self.times = 100.0, [], []
        submit = (lambda job: job()) if jobs is None else jobs.append
        arranger = Arranger(partial(engine().run_on_part, "transfer"), submit)
        models = Models(models or touch(), harmony_model, arranger)
        self.stream = Stream(models, Settings(**settings), self._put_out, lambda: self.now)

    def _put_out(self, message):
        self.out.append(list(message))
        self.times.append(self.now)

    def wait(self, seconds):
        """What comes out meanwhile."""
        before, until = len(self.out), self.now + seconds
        while self.stream.due <= until:
            self.now = max(self.now, self.stream.due)
            self.stream.advance()
        self.now = max(self.now, until)
        return self.out[before:]

    def send(self, *messages, gap=0.125):
        """What comes out for these messages."""
        before = len(self.out)
        for message in messages:
            self.stream.receive(message)
            self.wait(gap)
        return self.out[before:]

    def perform(self, timed):
        """Send messages at their times, in seconds from now."""
        start = self.now
        for seconds, message in sorted(timed, key=lambda pair: round(pair[0], 6)):
            self.wait(start + seconds - self.now)
            self.stream.receive(message)

    def sounding(self):
        return still_down(self.out)

    def play(self, pitches, channels=(0,)):
        """The velocities that come out for notes played at 80."""
        return [
            self.send([0x90 | channel, pitch, 80], [0x80 | channel, pitch, 0])[0][2]
            for pitch, channel in zip(pitches, cycle(channels))
        ]


def is_strike(message):
    return len(message) == 3 and message[0] >> 4 == 9 and message[1] < 128 > message[2] > 0


def still_down(messages):
    """The channel and pitch of each key that an instrument which stacks notes would be holding."""
    keys = Counter()
    for message in messages:
        if len(message) == 3 and message[0] >> 4 in (8, 9) and max(message[1:]) < 128:
            key = message[0] & 15, message[1]
            keys[key] = max(keys[key] + (1 if is_strike(message) else -1), 0)
    return sorted(keys.elements())


def keyed(pitches, step, start=0.0, gate=1.0, channel=0):
    """A line of even notes, as timed messages."""
    return [
        (start + step * (place + gate * (not velocity)), [0x90 | channel, pitch, velocity])
        for place, pitch in enumerate(pitches)
        for velocity in (80, 0)
    ]


def pulses(beats, tempo=120, start=0.0):
    return [(start + pulse * 2.5 / tempo, [0xF8]) for pulse in range(round(24 * beats))]
