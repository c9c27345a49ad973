"""The composer's voicing is told from all the others that could stand beneath the same note."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from stylebridge.engine.models.live_harmony import HARMONY_MODEL, HARMONY_STYLES
from stylebridge.engine.models.live_harmony.features import Harmony, Line
from stylebridge.engine.models.live_harmony.keys import FIRST, in_every_key
from stylebridge.engine.models.live_harmony.network import HarmonyNetwork
from stylebridge.engine.models.live_harmony.voicings import (
    TERMS,
    chord_of,
    chord_voicings,
    term_outputs,
    transposed,
    triad_of,
)
from stylebridge.engine.music.clip import Floats
from stylebridge.engine.training.corpus import read_clips
from stylebridge.engine.training.live_harmony.passages import Passage, passages
from stylebridge.engine.training.loop import Run, Schedule, fit

_STEPS = 3000
_EXAMPLES = 110_000  # of each style: a small corpus comes round again, in other keys and tempos
_SHARES = (0.5, 0.25, 0.25)
_SOPRANOS_A_BATCH, _NOTES_A_SOPRANO = 12, 24


class _Example(NamedTuple):
    categories: list[int]
    dense: Floats
    tonic: int
    last: Harmony | None
    chord: int
    voicing: int  # its place among the soprano's, or -1 for a unison or a spacing beyond ours


_Examples = dict[tuple[int, int], list[_Example]]  # by style and soprano


def train_live_harmony(run: Run) -> None:
    training = _read(run.corpus, "train")
    schedule = Schedule(run.steps or _STEPS, rate=3e-3, weight_decay=0.3)
    count = min(_EXAMPLES, 100 * schedule.steps)
    steps = _key_steps([passage for style in training[:2] for passage in style])
    random, likelihoods = np.random.default_rng(run.seed), in_every_key(steps)
    examples = _examples(training, likelihoods, count, random)
    valid = _examples(_read(run.corpus, "valid"), likelihoods, count // 25, random)
    torch.manual_seed(run.seed)
    network, groups = HarmonyNetwork(), list(examples)
    if run.start_from:
        network.load_state_dict(load_file(run.start_from / f"{HARMONY_MODEL}.safetensors"))
    shares = np.array([len(examples[group]) * _SHARES[group[0]] for group in groups])
    sopranos = min(_SOPRANOS_A_BATCH, len(groups))

    def loss(random: np.random.Generator) -> Tensor:
        batch = {}
        for index in random.choice(len(groups), sopranos, False, shares / shares.sum()):
            rows = examples[groups[index]]
            drawn = random.integers(len(rows), size=_NOTES_A_SOPRANO)
            batch[groups[index]] = [rows[row] for row in drawn]
        return _losses(network, batch).mean()

    def validate(model: nn.Module) -> dict[str, float]:
        figures = {}
        for style, name in enumerate(HARMONY_STYLES):
            own = {group: rows for group, rows in valid.items() if group[0] == style}
            figures[name], figures[f"{name} triad"] = _losses(model, own).mean(0).tolist()
        return figures

    fit(network, loss, validate, schedule, run.out / f"{HARMONY_MODEL}.checkpoint", run.seed)
    weights = {name: tensor.half() for name, tensor in network.state_dict().items()}
    save_file(weights, run.out / f"{HARMONY_MODEL}.safetensors")
    arrays = {name: tensor.numpy() for name, tensor in weights.items()} | {"key_steps": steps}
    np.savez(run.out / f"{HARMONY_MODEL}.npz", allow_pickle=False, **arrays)


def _read(corpus: Path, split: str) -> list[list[Passage]]:
    return [
        [passage for clip in read_clips(corpus, style, split) for passage in passages(clip)]
        for style in HARMONY_STYLES
    ]


def _key_steps(tunes: list[Passage]) -> Floats:
    """How likely each degree is after each other, in major and in minor."""
    counts = np.full((2, 13, 12), 0.3, np.float32)
    for tune in tunes:
        degrees = (np.array(tune.pitches) - tune.key.tonic) % 12
        np.add.at(counts[int(tune.key.minor)], (np.append(FIRST, degrees[:-1]), degrees), 1)
    overall = counts.sum(1, keepdims=True)
    counts += 20 * overall / overall.sum(2, keepdims=True)
    return counts / counts.sum(2, keepdims=True)


def _examples(
    styles: list[list[Passage]], likelihoods: Floats, count: int, random: np.random.Generator
) -> _Examples:
    examples: _Examples = defaultdict(list)
    for style, found in enumerate(styles):
        made = 0
        for index in np.resize(random.permutation(len(found)), count):
            for soprano, example in _play(found[index], style, Line(likelihoods), random):
                examples[style, soprano].append(example)
                made += 1
            if made >= count:
                break
    return examples


def _play(
    passage: Passage, style: int, line: Line, random: np.random.Generator
) -> Iterator[tuple[int, _Example]]:
    """At any tempo and a nearby pitch, with or without the key and a clock."""
    up, seconds = int(random.integers(-3, 4)), random.uniform(0.4, 1)
    clocked, keyed = random.random(2) < 0.5
    key = passage.key._replace(tonic=(passage.key.tonic + up) % 12) if keyed else None
    notes = zip(passage.pitches, passage.times, passage.positions, passage.harmonies, strict=True)
    for pitch, time, position, harmony in notes:
        line.hear(
            pitch + up, seconds * time + random.normal(0, 0.015), position if clocked else None
        )
        if not harmony:
            continue
        soprano, last = pitch + up + line.shift, next(iter(line.harmonies), None)
        harmony = harmony.moved(up)
        chord = chord_of(soprano, *harmony.voices)
        voicing = _places(soprano).get(harmony.moved(line.shift).voices, -1)
        if chord in chord_voicings(soprano).chord and (
            position.on_the_beat or random.random() < 0.3
        ):
            last = last and last.moved(line.shift)
            yield (
                soprano,
                _Example(*line.describe(style, key), line.key(key)[0], last, chord, voicing),
            )
        if position.on_the_beat:
            line.add(harmony)


@cache
def _places(soprano: int) -> dict[tuple[int, ...], int]:
    voicings = chord_voicings(soprano).pitches[1:].T.tolist()
    return {tuple(voices): place for place, voices in enumerate(voicings)}


@cache
def _term_matrix(soprano: int) -> Tensor:
    terms = torch.from_numpy(chord_voicings(soprano).terms)
    return torch.zeros(TERMS, terms.shape[1]).scatter_(0, terms, 1.0)


def _losses(network: nn.Module, batch: _Examples) -> Tensor:
    """[note, network]: the NLL of the voicing, or of its chord if it is none of ours; and of the
    triad."""
    rows = [row for group in batch.values() for row in group]
    device = next(network.parameters()).device
    categories = torch.tensor([row.categories for row in rows], device=device)
    dense = torch.tensor(np.stack([row.dense for row in rows]), device=device)
    outputs, triads = network(categories, dense)
    wanted = triad_of(np.array([transposed(row.chord, -row.tonic) for row in rows]))
    named = nn.functional.cross_entropy(
        triads.float().cpu(), torch.tensor(wanted), reduction="none"
    )
    index = [term_outputs(row.tonic, *(row.last or (0, None))[:2]).ravel() for row in rows]
    terms = outputs.float().cpu().gather(1, torch.from_numpy(np.stack(index)))
    groups = terms.view(-1, 3, TERMS).sum(1).split([len(group) for group in batch.values()])
    losses = []
    for ((_, soprano), group), its_terms in zip(batch.items(), groups, strict=True):
        logs = (its_terms @ _term_matrix(soprano)).float().log_softmax(1)
        chords, voicings = torch.tensor([(row.chord, row.voicing) for row in group]).T[..., None]
        others = torch.from_numpy(chord_voicings(soprano).chord) != chords
        chord = logs.masked_fill(others, -1e4).logsumexp(1, keepdim=True)
        losses.append(-torch.where(voicings < 0, chord, logs.gather(1, voicings.clamp(0))))
    return torch.stack([torch.cat(losses)[:, 0], named], 1)
