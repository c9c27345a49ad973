"""Learns a touch: the shipped clip and live models, fine-tuned on the user's velocities."""

from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from torch import Tensor, nn

from stylebridge.engine.evaluation.dynamics import mean_r
from stylebridge.engine.models.performance.clip import CLIP_MODEL
from stylebridge.engine.models.performance.live import LIVE_MODEL
from stylebridge.engine.models.performance.network import ClipNetwork, LiveNetwork, TouchNetwork
from stylebridge.engine.music.clip import Clip
from stylebridge.engine.styles.file import LearnedStyle
from stylebridge.engine.styles.models import clip_touch
from stylebridge.engine.training.fine_tuning.folder import Source, hold_out
from stylebridge.engine.training.fine_tuning.loop import OWN, FineTuning, stored
from stylebridge.engine.training.loop import Schedule
from stylebridge.engine.training.performance.examples import Example, Piece
from stylebridge.engine.training.performance.pieces import has_touch
from stylebridge.engine.training.performance.recipe import (
    clip_loss,
    clip_spread,
    live_loss,
    live_spread,
    performance,
    predict,
)

_CLIP_SCHEDULE = Schedule(steps=100, rate=7e-4, weight_decay=0.1, warm_up=10)
_LIVE_SCHEDULE = Schedule(steps=120, rate=7e-4, weight_decay=0.1, warm_up=10)
_COMPARED = 8  # pieces on which a choice is made
_ONE_IN = 7  # of the files, is kept back to choose how much of the change to keep
_MOST_LIVE_NOTES = 40_000  # listening note by note is slow


@dataclass(frozen=True)
class TouchScore:
    """Correlations with the velocities of the held-out files."""

    files: int
    held_out: int
    r: float
    nearest: str  # the built-in touch that does best on them
    nearest_r: float


def learn_touch(
    sources: list[Source], fine_tuning: FineTuning
) -> tuple[LearnedStyle, TouchScore, TouchScore]:
    """Gives the touch, its score for clips and its score for live play."""
    train, held = ([_solo(s.clip) for s in side] for side in hold_out(sources, fine_tuning.seed))
    clip, styles = ClipNetwork.load(fine_tuning.weights / f"{CLIP_MODEL}.safetensors")
    pieces = list(map(Piece, train))
    exam = [Piece(piece).whole() for piece in held]
    clip_score = _tune("Learning the touch", clip, styles, pieces, exam, fine_tuning)
    metadata = {"touch": {"spread": clip_spread(clip, 0, pieces[:: len(pieces) // 12 + 1])}}
    arrays = {"touch": stored("touch", clip.state_dict())}

    teacher = clip_touch(OWN, LearnedStyle(metadata, arrays))
    live, styles = LiveNetwork.load(fine_tuning.weights / f"{LIVE_MODEL}.safetensors")
    openings = [replace(c, notes=c.notes[: _MOST_LIVE_NOTES // len(train)]) for c in train]
    played = [
        performance(piece, OWN, teacher) for piece in list(filter(has_touch, openings)) or train
    ]
    unheard = [performance(piece, OWN) for piece in held]
    exam = [piece.whole() for piece in unheard]
    live_score = _tune("Learning live play", live, styles, played, exam, fine_tuning)
    metadata["live"] = {"spread": live_spread(live, 0, played, unheard)}
    arrays["live"] = stored("live", live.export())
    return LearnedStyle(metadata, arrays), clip_score, live_score


def _solo(clip: Clip) -> Clip:
    """As one track: the numbers of a user's tracks mean nothing."""
    notes = clip.notes.copy()
    notes["voice"] = 0
    return replace(clip, notes=notes)


def _tune(
    stage: str,
    model: TouchNetwork,
    styles: list[str],
    train: list[Any],
    exam: list[Example],
    fine_tuning: FineTuning,
) -> TouchScore:
    """Leaves `model` with one style, grown from the built-in one that is nearest to `train`."""
    before = [_r(model, exam, row) for row in range(len(styles))]
    sample = [piece.whole() for piece in train[:_COMPARED]]
    start = max(range(len(styles)), key=partial(_r, model, sample))
    row = model.codebook.weight.detach()[start : start + 1].clone()
    model.codebook = nn.Embedding.from_pretrained(row, freeze=False)
    shipped = deepcopy(model.state_dict())
    taught = [piece for number, piece in enumerate(train) if number % _ONE_IN != 1]
    if isinstance(model, ClipNetwork):
        fine_tuning.tune(
            stage, model, partial(clip_loss, model, [taught], naming=0), _CLIP_SCHEDULE
        )
    else:
        fine_tuning.tune(
            stage, model, partial(live_loss, model, [taught], naming=0), _LIVE_SCHEDULE
        )
    _step_back(model, shipped, [piece.whole() for piece in train[1::_ONE_IN][:_COMPARED]])
    nearest = styles[np.argmax(before)]
    return TouchScore(len(train), len(exam), _r(model, exam, 0), nearest, max(before))


def _step_back(model: TouchNetwork, shipped: dict[str, Tensor], untaught: list[Example]) -> None:
    """Keep as much of the change as helps on files that were not taught. A few files are soon
    learnt by heart, which would leave a player much like a built-in one worse off."""
    tuned = deepcopy(model.state_dict())

    def keep(share: float) -> float:
        model.load_state_dict({name: shipped[name].lerp(tuned[name], share) for name in tuned})
        return _r(model, untaught, 0)

    keep(max((1.0, 0.75, 0.5, 0.25), key=keep))


def _r(model: TouchNetwork, lessons: list[Example], row: int) -> float:
    return mean_r([(predict(model, rows, row), real) for rows, real, _ in lessons if np.ptp(real)])
