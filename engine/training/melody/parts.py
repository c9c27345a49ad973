"""Examples for the part network: a tune buried in a band, with a track for each player."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from stylebridge.engine.models.melody.part_features import (
    PART_FEATURES,
    SILENT,
    bars_of,
    part_features,
)
from stylebridge.engine.music.clip import BEAT, Bools, Clip, Floats, Metre, Notes, time_order
from stylebridge.engine.music.metre import Beats, find_beats
from stylebridge.engine.training.loop import DEVICE
from stylebridge.engine.training.melody.band import Band, articulated, pick, played
from stylebridge.engine.training.melody.pieces import Piece, Pieces

_LENGTHS = (2, 4, 4, 4, 8, 8, 16, 16, 32, 48)  # in bars
_BATCH_BARS = 192
_RESTRAINT = 0.003  # the cost of a logit's square


@dataclass(frozen=True)
class Arrangement:
    """Lists of parts, each in time order."""

    tunes: list[Notes]  # the tune, then any part that takes it over for some sections
    doublings: list[Notes]  # as right an answer as the tune, where they play
    seconds: list[Notes]  # may have a tune where the tune rests
    backing: list[Notes]


def bury(piece: Piece, band: Band, random: np.random.Generator) -> Arrangement:
    """A piece's tune among its own accompaniment, made-up parts, or both."""
    sections = _Sections(piece.beats, random)
    melody = articulated(band.melody, random)
    for _ in range(pick(random, *[0] * 12, 1, 1, 2)):
        under = articulated(band.harmonised_melody(), random)
        melody = np.concatenate([melody, sections.some(under, pick(random, 0.5, 1))])
    tunes = [melody[time_order(melody)]]
    doublings, seconds, backing = list[Notes](), list[Notes](), list[Notes]()
    if has_own := len(piece.accompaniment) and random.random() < 0.65:
        own = band.within(piece.accompaniment)
        if piece.style in ("pop", "romantic") and random.random() < 0.4:
            own["voice"] += own["pitch"] < random.integers(53, 63)  # a track for each hand
        parts = [own[own["voice"] == voice] for voice in np.unique(own["voice"])]
        (backing if piece.style in ("pop", "folk") else seconds).extend(parts)
    if piece.style == "pop" and random.random() < 0.7:
        second = band.within(piece.second)
        second = _shifted(second[second["voice"] > 0], pick(random, 0, 0, -12))
        if backing and random.random() < 0.25:  # the pianist plays it
            second = np.concatenate([second, backing.pop()])
        seconds.append(second[time_order(second)])
    if has_own and random.random() < 0.25:
        return Arrangement(tunes, doublings, seconds, backing)

    backing.append(band.bass())
    figures = [band.pad, band.comping, band.arpeggio, band.riff] * 2
    figures += [band.comping, band.held_line, band.counter_line, band.fills]
    for _ in range(random.integers(1, 9)):
        backing.append(sections.some(band.any_of(figures), pick(random, 1, 1, 0.7, 0.4)))
    if random.random() < 0.2:  # double-tracked
        backing.append(_shifted(pick(random, *backing), pick(random, 0, 0, 12)))
    if random.random() < 0.15:  # a keyboard or guitar that plays tunefully throughout
        busy = np.concatenate([band.any_of([band.other_tune]), band.comping()])
        seconds.append(busy[time_order(busy)])
    octave = pick(random, 0, 0, 0, -12, -12, 12 * (piece.style != "quartet"))
    octave -= 12 * (random.random() < 0.08)
    tunes[0] = melody = _shifted(tunes[0], octave)
    for _ in range(pick(random, 0, 0, 0, 1, 1, 2) * (band.stop - band.start > 40 * BEAT)):
        backing.append(sections.some(_shifted(band.harmony(), octave), 0.4))
    if random.random() < 0.25:
        doublings.append(sections.some(_shifted(melody, pick(random, 0, 12, -12)), 0.6))
    if random.random() < 0.25:  # another takes over, or nobody does
        passed = sections.mask(melody, 0.35)
        tunes = [melody[~passed], _shifted(melody[passed], pick(random, 0, 0, 12))]
        tunes, doublings = tunes[: pick(random, 1, 2, 2)], []
    return Arrangement(tunes, doublings, seconds, backing)


class _Sections:
    """Players come in and drop out every four or eight bars."""

    def __init__(self, beats: Beats, random: np.random.Generator) -> None:
        self._beats, self._random = beats, random
        self._section = (beats.bar + random.integers(8)) // pick(random, 4, 8, 8)

    def mask(self, notes: Notes, share: float) -> Bools:
        chosen = self._random.random(self._section[-1] + 1) < share
        return chosen[self._section[self._beats.at(notes["onset"])]]

    def some(self, notes: Notes, share: float) -> Notes:
        return notes[self.mask(notes, share)]


def _shifted(notes: Notes, semitones: int) -> Notes:
    notes = notes.copy()
    notes["pitch"] += semitones
    return notes


class PartExamples:
    """Arrangements take long to make beside a step of training, so they are made once."""

    def __init__(self, pieces: Pieces, count: int, random: np.random.Generator) -> None:
        self._by_length: dict[int, list[tuple[Floats, Bools]]] = {bars: [] for bars in _LENGTHS}
        for number in range(max(count, len(_LENGTHS))):
            bars = _LENGTHS[number % len(_LENGTHS)]
            while (example := _example(pieces.draw(random), bars, random)) is None:
                pass
            self._by_length[bars].append(example)

    def batch(self, random: np.random.Generator) -> list[Tensor]:
        """Features, and [clip, 1 + part, bar] the right answers, of which the first is no tune."""
        bars = pick(random, *_LENGTHS)
        examples = self._by_length[bars]
        chosen = [examples[i] for i in random.integers(len(examples), size=_BATCH_BARS // bars)]
        parts = max(len(features) for features, _ in chosen)
        features = np.zeros((len(chosen), parts, bars, PART_FEATURES), np.float32)
        answers = np.zeros((len(chosen), 1 + parts, bars), bool)
        for row, (own, right) in enumerate(chosen):
            features[row, : len(own), : own.shape[1]] = own
            answers[row, : len(right), : own.shape[1]] = right
            answers[row, 0, own.shape[1] :] = True
        return [torch.from_numpy(features), torch.from_numpy(answers)]


def part_loss(network: nn.Module, batch: list[Tensor]) -> Tensor:
    features, answers = (tensor.to(DEVICE) for tensor in batch)
    logits = nn.functional.pad(network(features), (0, 0, 1, 0))
    loss = logits.logsumexp(1) - logits.masked_fill(~answers, SILENT).logsumexp(1)
    # Real bands are less predictable than these, and a file's own hints must be able to count.
    return loss.mean() + _RESTRAINT * (logits * (logits > SILENT)).square().mean()


def _example(piece: Piece, bars: int, random: np.random.Generator) -> tuple[Floats, Bools] | None:
    stretch = pick(random, *[1] * 8, 2, 2, 0.5)  # sequences are written at any multiple of a tempo
    source_bars = int(bars / stretch)
    first = int(random.integers(max(piece.beats.bar[-1] + 2 - source_bars, 1)))
    band = Band(piece, first, first + source_bars - 1, random)
    if random.random() < 0.08:
        band.loop_melody()
    arrangement = bury(piece, band, random)
    if random.random() < 0.08 and piece.style == "pop":  # a backing track
        arrangement = Arrangement([], [], [], arrangement.backing)
    elif random.random() < 0.05 and piece.style != "standards":  # a pianist with a band
        piano = np.concatenate([band.melody, band.within(piece.accompaniment)])
        arrangement = Arrangement([piano], [], [], [band.bass(), band.pad()][: pick(random, 1, 2)])
    groups = [arrangement.tunes + arrangement.doublings, arrangement.seconds, arrangement.backing]
    kinds = np.array([kind for kind, group in enumerate(groups) for part in group if len(part)])
    parts = [part.copy() for group in groups for part in group if len(part)]
    if len(parts) < 2:
        return None
    flat, loose = random.random() < 0.5, pick(random, 0, 0, 0.3, 1)
    swing = pick(random, 0, 0, 0, 0, BEAT // 6)
    for number, part in enumerate(parts):
        part["onset"] = np.maximum(part["onset"] - band.start, 0) * stretch
        part["length"] = part["length"] * stretch
        part["onset"] += swing * (part["onset"] % BEAT == BEAT // 2)
        part["voice"] = number
        part["velocity"] = random.normal(92 if kinds[number] == 0 else 80, 14)
        parts[number] = played(part, random) if random.random() < loose else part
    notes = np.concatenate(parts)
    notes["pitch"] = (notes["pitch"] + random.integers(-5, 4)).clip(0, 127)
    notes["length"] = np.maximum(notes["length"], BEAT // 32)
    if flat:
        notes["velocity"] = 100
    notes = notes[time_order(notes)]

    metre = Metre(max((band.stop - band.start) * 2 // BEAT // source_bars, 2), 8)
    if metre.numerator % 2 == 0 and piece.beats.length[0] == BEAT:
        metre = Metre(metre.numerator // 2, 4)
    beats = find_beats(Clip(notes[:0], bars * metre.bar_ticks, metres=(metre,)))
    notes = notes[notes["onset"] < bars * metre.bar_ticks]
    if len(np.unique(notes["voice"])) < len(parts):
        return None
    features = part_features(notes, notes["voice"], beats)
    plays = np.zeros(features.shape[:2], bool)
    plays[notes["voice"], bars_of(notes["onset"], beats)] = True
    no_tune = ~plays[kinds == 0].any(0)
    right = plays & ((kinds == 0)[:, None] | ((kinds == 1)[:, None] & no_tune))
    return features.astype(np.float16), np.vstack([no_tune, right])
