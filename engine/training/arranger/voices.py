"""Examples, batches and losses of the voicing and ornament networks, from pieces in four parts."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from stylebridge.engine.models.arranger.counterpoint import FORBIDDEN, Ranges
from stylebridge.engine.models.arranger.ornament.features import OrnamentFeatures, OrnamentInputs
from stylebridge.engine.models.arranger.ornament.grid import (
    HOLD,
    ON_BEAT,
    ROUNDS,
    SILENCE,
    TIE,
    UNMOVED,
    Grid,
)
from stylebridge.engine.models.arranger.ornament.network import OrnamentNetwork
from stylebridge.engine.models.arranger.plan.vocabulary import CHORDS, NO_CHORD
from stylebridge.engine.models.arranger.steps import (
    ALTO,
    BASS,
    CELLS,
    REST,
    TENOR,
    VOICES,
    Steps,
    chord_tones,
    find_steps,
)
from stylebridge.engine.models.arranger.tune import SLACK
from stylebridge.engine.models.arranger.voicing.candidates import find_candidates
from stylebridge.engine.models.arranger.voicing.features import VoicingInputs, voicing_inputs
from stylebridge.engine.models.arranger.voicing.network import VoicingNetwork
from stylebridge.engine.music.chords import ChordSpan
from stylebridge.engine.music.clip import Bools, Floats, Ints, time_order
from stylebridge.engine.music.key_finding import KEY_SCALES
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.music.lines import best_of_each, chord_numbers, legato
from stylebridge.engine.training.arranger.pieces import Piece
from stylebridge.engine.training.loop import DEVICE

_LENGTH = 16  # steps of an excerpt
_UNKNOWN = -1


@dataclass(frozen=True)
class Setting:
    """A piece's real voices, beside the steps that a lead sheet of it would have."""

    steps: Steps
    cells: Ints  # [step, CELLS, VOICES] pitches
    struck: Bools
    chord_tones: Ints  # [step, VOICES]; REST where a lower voice has none

    @classmethod
    def of(cls, piece: Piece) -> "Setting":
        beats, lines = piece.beats, []
        for voice in (ALTO, TENOR, BASS):  # of a double stop, the outer note
            notes = piece.accompaniment[piece.accompaniment["voice"] == voice]
            notes = notes[time_order(notes)]
            height = notes["pitch"] * (-1 if voice == BASS else 1)
            lines.append(legato(notes[best_of_each(chord_numbers(notes), height)]))
        spans = zip(beats.onset.tolist(), beats.length.tolist(), piece.chords.tolist(), strict=True)
        sheet = LeadSheet(
            piece.melody,
            [ChordSpan(at, at + length, CHORDS[n]) for at, length, n in spans if n != NO_CHORD],
            beats,
            KEY_SCALES[piece.keys],
            piece.phrase_ends,
            tempo=80,
            loop=False,
            ending=True,
            own_chords=False,
            fixed=np.concatenate(lines),
            free=np.tile(np.arange(VOICES)[:, None] > 0, len(beats.onset)),
        )
        steps = find_steps(sheet)
        cells, tones = steps.given, chord_tones(steps, steps.given)
        in_chord = np.take_along_axis(steps.tones, tones % 12, 1)
        tones[:, 1:][~in_chord[:, 1:]] = REST
        late = steps.edges[:, :-1].ravel() + SLACK
        counts = [np.searchsorted(line["onset"], late, "right") for line in (piece.melody, *lines)]
        struck = np.diff(np.stack(counts, 1), axis=0, prepend=0).reshape(cells.shape) > 0
        bass = np.where(tones[:, BASS] == REST, steps.bass, tones[:, BASS] % 12)
        given = np.where(steps.free[:, None], REST, cells)
        return cls(replace(steps, bass=bass, given=given), cells, struck & (cells != REST), tones)

    def textures(self, window: int) -> Floats:
        """[step, lower voice, TEXTURE], measured over so many steps around each."""
        cells, struck = self.cells[:, :, 1:], self.struck[:, :, 1:]
        downbeat, each = self.steps.place[:, :1], np.ones_like(cells[:, 0])
        repeats = (struck[:, 1:] & (cells[:, 1:] == cells[:, :-1])).sum(1)
        parts = [struck[:, 0] & downbeat, struck[:, 0] & ~downbeat, struck[:, 2]]
        parts += [struck[:, 1::2].sum(1), repeats, cells[:, 0] == REST]
        wholes = [each * downbeat, each * ~downbeat, each, 2 * each, struck[:, 1:].sum(1), each]
        totals = np.pad(
            np.stack([np.stack(x, 2) for x in (parts, wholes)]), ((0, 0), (1, 0), (0, 0), (0, 0))
        ).cumsum(1)
        start = np.clip(np.arange(len(cells)) - window // 2, 0, max(len(cells) - window, 0))
        part, whole = totals[:, np.minimum(start + window, len(cells))] - totals[:, start]
        return (part / np.maximum(whole, 1)).astype(np.float32)


@dataclass(frozen=True)
class VoicingExample:
    inputs: VoicingInputs
    cost: Floats
    real: Ints  # the real voicing among the candidates, or _UNKNOWN

    @classmethod
    def of(cls, setting: Setting, ranges: Ranges) -> "VoicingExample":
        candidates = find_candidates(setting.steps, ranges)
        same = (candidates.pitches == setting.chord_tones[:, None, 1:]).all(2)
        same &= candidates.cost < FORBIDDEN / 2
        inputs, _ = voicing_inputs(setting.steps, candidates)
        small: list[np.ndarray] = [
            each if each.dtype.kind == "f" else each.astype(np.int16) for each in inputs
        ]
        real = np.where(same.any(1), same.argmax(1), _UNKNOWN)
        return cls(VoicingInputs(*small), candidates.cost.astype(np.float32), real)


def voicing_examples(settings: list[Setting], ranges: Ranges) -> list[VoicingExample]:
    return [VoicingExample.of(each, ranges) for each in settings if len(each.steps) >= _LENGTH]


def voicing_nll(
    network: VoicingNetwork,
    datasets: list[list[VoicingExample]],
    shares: list[float],
    clips: int,
    random: Generator,
) -> Tensor:
    """For each step whose real voicing is a candidate. The others may take any."""
    styles, excerpts = random.choice(len(datasets), clips, p=np.divide(shares, sum(shares))), []
    for style in styles:
        example = datasets[style][random.integers(len(datasets[style]))]
        start = np.clip(
            random.integers(-4, len(example.real) - _LENGTH + 5), 0, len(example.real) - _LENGTH
        )
        *by_step, relations = example.inputs
        by_step = [each[start : start + _LENGTH] for each in (*by_step, example.cost, example.real)]
        excerpts.append([*by_step[:-2], relations[start : start + _LENGTH - 1], *by_step[-2:]])
    *inputs, cost, real = (_tensor(np.stack(each, 1)) for each in zip(*excerpts, strict=True))
    own, moves = network(network.codebook[styles], *inputs)
    own = own.float() - cost * (cost >= FORBIDDEN / 2)
    others = (real[..., None] != torch.arange(own.shape[2], device=DEVICE)) & (
        real[..., None] != _UNKNOWN
    )
    # The log of the sum over all paths, and over those that agree with the real voicings.
    own, total = torch.stack([own, own - 2 * FORBIDDEN * others], 2), torch.zeros(())
    peak = moves.detach().amax((2, 3), keepdim=True)
    forward, weights = own[0], (moves.float() - peak).exp()
    for step in range(1, len(own)):
        most = forward.detach().amax(2, keepdim=True)
        forward = ((forward - most).exp() @ weights[step - 1] + 1e-30).log() + most + own[step]
    total = forward.logsumexp(2)
    return (total[:, 0] - total[:, 1]).sum() / (real != _UNKNOWN).sum()


@dataclass(frozen=True)
class OrnamentExamples:
    """All of a style's decisions, side by side."""

    inputs: OrnamentInputs
    real: Ints

    @classmethod
    def of(cls, settings: list[Setting], window: int) -> "OrnamentExamples":
        rounds = [each for setting in settings for each in _decisions(setting, window)]
        *inputs, real = (np.concatenate(each) for each in zip(*rounds, strict=True))
        return cls(OrnamentInputs(*inputs), real)


def _decisions(setting: Setting, window: int) -> list[tuple[np.ndarray, ...]]:
    """Each round's inputs and real choices, with the earlier rounds decided as they really were."""
    tones, cells = setting.chord_tones.copy(), setting.cells
    # A voice that rests through a step had a chord tone all the same: the one nearest its last.
    for step, voice in zip(*np.nonzero(tones[:, 1:] == REST), strict=True):
        sounding = cells[step, :, voice + 1].max()
        near = (
            sounding if sounding != REST else tones[step - 1, voice + 1] if step else 64 - 7 * voice
        )
        around = near + np.array([0, -1, 1, -2, 2, -3, 3])
        tones[step, voice + 1] = around[setting.steps.tones[step, around % 12].argmax()]
    grid = Grid(setting.steps, tones)
    features = OrnamentFeatures(grid, setting.textures(window))
    rounds: list[tuple[np.ndarray, ...]] = []
    for voices, decisions in ROUNDS:
        step, voice, decision = places = grid.places(voices, decisions)
        cell = decision % TIE
        pitch, held = cells[step, cell, voice], ~setting.struck[step, cell, voice]
        held &= (decision != ON_BEAT) & (
            pitch == grid.pitch[grid.previous[CELLS * step + cell], voice]
        )
        choices = np.clip(pitch - tones[step, voice] + UNMOVED, 0, HOLD - 1)
        choices = np.where(pitch == REST, SILENCE, np.where(held, HOLD, choices))
        numbers, context, pitches = features(places)[0]
        rounds.append(
            (
                numbers.astype(np.float16),
                context.astype(np.int16),
                pitches.astype(np.int16),
                choices,
            )
        )
        grid.apply(places, choices)
    return rounds


def ornament_nll(
    network: OrnamentNetwork,
    datasets: list[OrnamentExamples],
    shares: list[float],
    size: int,
    random: Generator,
) -> Tensor:
    batches = []
    for style, (examples, share) in enumerate(zip(datasets, shares, strict=True)):
        rows = random.integers(len(examples.real), size=round(size * share / sum(shares)))
        batches.append(
            [np.full(len(rows), style), *(each[rows] for each in (*examples.inputs, examples.real))]
        )
    styles, *inputs, real = (_tensor(np.concatenate(each)) for each in zip(*batches, strict=True))
    return torch.nn.functional.cross_entropy(network(network.codebook[styles], *inputs), real)


def _tensor(array: np.ndarray) -> Tensor:
    return torch.from_numpy(array).to(
        DEVICE, torch.float32 if array.dtype.kind == "f" else torch.int64
    )
