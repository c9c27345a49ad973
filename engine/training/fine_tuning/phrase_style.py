"""Learns a phrase style: the shipped arranger, fine-tuned on the user's accompaniments."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from stylebridge.engine.music.clip import BEAT
from stylebridge.engine.options import Options
from stylebridge.engine.styles.file import SHARES, Arrays, LearnedStyle
from stylebridge.engine.styles.format1.transfer import Arranger
from stylebridge.engine.styles.format1.voicings import Setting
from stylebridge.engine.styles.likeness import keep_textures, likeness
from stylebridge.engine.styles.models import arranger_graphs
from stylebridge.engine.styles.registry import Registry
from stylebridge.engine.training.fine_tuning.datasets import (
    make_piece,
    own_course,
    pick_passages,
    plain_lessons,
    rehearsal,
)
from stylebridge.engine.training.fine_tuning.folder import Source, hold_out
from stylebridge.engine.training.fine_tuning.loop import OWN, FineTuning, stored
from stylebridge.engine.training.format1.examples import is_part_writing
from stylebridge.engine.training.format1.export import load_arranger
from stylebridge.engine.training.format1.network import ArrangerNetwork
from stylebridge.engine.training.format1.recipe import for_styles, surprise
from stylebridge.engine.training.format1.sampler import Dataset, draw_batch
from stylebridge.engine.training.loop import DEVICE, Schedule

_SCHEDULE = Schedule(steps=600, rate=1.5e-3, weight_decay=0.08, warm_up=30)
_LEAST_STEPS, _BEATS_A_STEP = 300, 10
_BATCH = 24
_EXAM, _JUDGED = 64, 40  # excerpts and passages of the held-out files


@dataclass(frozen=True)
class PhraseScore:
    files: int
    held_out: int
    surprise: float  # nats for each choice of a note, in the held-out files
    nearest: str  # the built-in style that they surprise least
    nearest_surprise: float
    passages: int  # of the held-out files, whose tunes and chords were arranged anew
    alike: int  # those whose texture came out nearer to the user's than to any built-in style's


def learn_phrasing(
    sources: list[Source], fine_tuning: FineTuning
) -> tuple[LearnedStyle, PhraseScore]:
    known, random = Registry(fine_tuning.weights), np.random.default_rng(fine_tuning.seed)
    train, held = (
        [make_piece(source, known) for source in side]
        for side in hold_out(sources, fine_tuning.seed)
    )
    base, kin = load_arranger(fine_tuning.weights)
    main = Setting.VOICES if is_part_writing(train) else Setting.KEYBOARD
    habits: dict[str, Any] = {"voiced": float(main is Setting.VOICES)}
    courses, others = [], []
    for task in fine_tuning.progress([*Setting, *kin], "Listening"):
        if isinstance(task, Setting):
            course, shown = own_course(train, task, task is main, random)
            habits |= shown
        else:
            course, arrangements = rehearsal(train, known, 1 + list(kin).index(task))
            others += pick_passages(arrangements, len(arrangements))
        courses += [course] if course.lessons else []

    network = for_styles(base, kin, [OWN, *kin])
    exam = Dataset(0, main, plain_lessons(held, main), 1, 0)
    before = {name: _surprise(network, replace(exam, style=n)) for n, name in enumerate(kin, 1)}
    beats = sum(piece.length for piece in train) // BEAT
    fine_tuning.tune(
        "Learning the phrases",
        network,
        lambda random: surprise(network, draw_batch(courses, 1 + len(kin), _BATCH, random)),
        replace(_SCHEDULE, steps=min(_LEAST_STEPS + beats // _BEATS_A_STEP, _SCHEDULE.steps)),
    )
    textures = keep_textures(pick_passages(train, 96), others)
    phrasing = phrase_style(network, habits, kin, textures)

    arranger = Arranger(arranger_graphs(OWN, phrasing), known.finder)
    touch, tunes = known.touch_under(next(iter(kin))), pick_passages(held, _JUDGED)
    takes = [arranger.transfer(tune, Options(OWN, seed=n), touch) for n, tune in enumerate(tunes)]
    alike = sum(likeness(take, textures) > 0.5 for take in takes)
    nearest = min(before, key=before.__getitem__)
    after = _surprise(network, exam)
    return phrasing, PhraseScore(
        len(train), len(held), after, nearest, before[nearest], len(takes), alike
    )


def phrase_style(
    network: ArrangerNetwork, own: dict[str, Any], kin: dict[str, Any], textures: Arrays
) -> LearnedStyle:
    """The codebook's first row has the habits `own`, and the rest are those of `kin`."""
    first, *rest = (
        dict.fromkeys(SHARES, 0.0) | habits | {"vector": vector}
        for habits, vector in zip([own, *kin.values()], network.codebook.tolist(), strict=True)
    )
    return LearnedStyle(
        {"arranger": {"own": first, "kin": dict(zip(kin, rest, strict=True))}, "textures": {}},
        {"arranger": stored("arranger", network.state_dict()), "textures": textures},
    )


@torch.no_grad()
def _surprise(network: ArrangerNetwork, exam: Dataset) -> float:
    if not exam.lessons:
        return math.nan
    batch = draw_batch([exam], len(network.codebook), _EXAM, np.random.default_rng(0))
    return surprise(network.to(DEVICE), batch).item()
