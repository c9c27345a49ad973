"""Batches of examples, transposed and with noisy latents."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.models.vae.tokens import END, NO_KEY, PITCH, padded
from stylebridge.engine.music.clip import Bools, Floats, Ints, Metre
from stylebridge.engine.training.vae.examples import Example, Kind

_TRANSPOSITION = 5
_SHARES = np.array([0.47, 0.16, 0.04, 0.29, 0.04])  # of each Kind
_NOISY = np.array([0.2, 0.1, 0.1, 0.75, 0.3])  # how many of each have their latent blurred
_BANDS = 8  # of length


@dataclass(frozen=True)
class Batch:
    kind: Ints
    heard: Ints
    heard_style: Ints
    written: Ints
    style: Ints
    metres: list[Metre]
    key: Ints
    noise: Floats

    @property
    def tune_alone(self) -> Bools:
        return self.kind >= Kind.TUNE


class Shuffler:
    """Draws examples of about one length together, since a batch costs as much as its longest."""

    def __init__(self, examples: list[Example], guided: bool) -> None:
        self._examples = examples
        self._lengths = np.array([max(len(one.heard), len(one.written)) for one in examples])
        kind, style = np.array([(one.kind, one.style) for one in examples]).T
        self._noisy = _NOISY[kind] * guided
        # There is five times as much folk as Bach; this goes half way to evening that out.
        group = kind * (style.max() + 1) + style
        shares = np.bincount(group)[group] ** -0.5
        shares *= _SHARES[kind] / np.bincount(kind, shares)[kind]
        self._cumulative = shares.cumsum() / shares.sum()

    def draw(self, random: np.random.Generator, count: int) -> Batch:
        pool = np.searchsorted(self._cumulative[:-1], random.random(_BANDS * count))
        chosen = random.choice(pool[self._lengths[pool].argsort()].reshape(_BANDS, count))
        shifts = random.integers(-_TRANSPOSITION, _TRANSPOSITION + 1, count)
        noisy = random.random(count) < self._noisy[chosen]
        noise = noisy * np.minimum(random.uniform(0.3, 1.4, count), 1)
        return gather([self._examples[index] for index in chosen], shifts, noise)


def gather(examples: list[Example], shifts: Ints | int = 0, noise: Floats | float = 0.0) -> Batch:
    """Only a noisy example names its key: from a clear one, the latent has to carry it."""
    heard = padded([one.heard for one in examples])
    written = padded([one.written for one in examples])
    for tokens in (heard, written):
        pitch = tokens[..., PITCH]
        tokens[..., PITCH] = np.where(pitch == END, END, np.clip(pitch + shifts, 0, END - 1))
    labels = [(one.kind, one.heard_style, one.style, one.key) for one in examples]
    kind, heard_style, style, key = np.array(labels).T
    noise = np.broadcast_to(noise, len(examples)).astype(np.float32)
    key = np.where(noise > 0, key // 12 * 12 + (key + shifts) % 12, NO_KEY)
    return Batch(
        kind, heard, heard_style, written, style, [one.metre for one in examples], key, noise
    )
