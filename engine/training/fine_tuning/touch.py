"""Learns a touch: the shipped clip and live models, fine-tuned on the user's velocities."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.random import Generator
from torch import Tensor, nn

from stylebridge.engine.models.performance.heads import Head
from stylebridge.engine.models.performance.network import ClipNetwork, LiveNetwork, TouchNetwork
from stylebridge.engine.music.clip import Clip
from stylebridge.engine.styles.file import LearnedStyle
from stylebridge.engine.styles.models import clip_touch
from stylebridge.engine.training.fine_tuning.folder import Source, hold_out
from stylebridge.engine.training.fine_tuning.loop import OWN, FineTuning, stored
from stylebridge.engine.training.loop import Schedule
from stylebridge.engine.training.performance.calibration import live_spread, velocity_spread
from stylebridge.engine.training.performance.clip_dataset import ClipExamples, Example
from stylebridge.engine.training.performance.datasets import piano_dataset
from stylebridge.engine.training.performance.instruments import PIANO
from stylebridge.engine.training.performance.live_dataset import LiveExamples
from stylebridge.engine.training.performance.losses import (
    Sampler,
    clip_loss,
    correlations,
    live_loss,
)
from stylebridge.engine.training.performance.recipe import load_network, with_teacher
from stylebridge.engine.training.performance.recordings import Recording
from stylebridge.engine.training.performance.transcription import usual_swing

_PIANO = replace(PIANO, batch=32, stream=512, streams=2)
_CLIP_SCHEDULE = Schedule(steps=100, rate=7e-4, weight_decay=0.1, warm_up=10)
_LIVE_SCHEDULE = Schedule(steps=120, rate=7e-4, weight_decay=0.1, warm_up=10)
_COMPARED = 8  # pieces on which a choice is made
_ONE_IN = 7  # of the files, is kept back to choose how much of the change to keep
_MOST_LIVE_NOTES = 40_000  # live features are made note by note, which is slow
_SPREAD_SAMPLES = 60
_Examples = TypeVar("_Examples", ClipExamples, LiveExamples)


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
    folder = fine_tuning.weights
    clip, styles = load_network(ClipNetwork, folder / f"{PIANO.clip.name}.safetensors")
    pieces, unseen = ([ClipExamples(each, _PIANO) for each in side] for side in (train, held))
    tune = partial(fine_tuning.tune, "Learning the touch", schedule=_CLIP_SCHEDULE)
    clip_score = _tune(clip, styles, pieces, unseen, clip_loss, tune)
    # `perform` takes its timing and pedal from the nearest built-in style.
    performance = {"base": clip_score.nearest, "swing": usual_swing([r.clip for r in train])}
    spread = velocity_spread(clip, _sampler(pieces), _SPREAD_SAMPLES)
    metadata: dict[str, dict[str, Any]] = {"touch": {"spread": spread, "performance": performance}}
    arrays = {"touch": stored("touch", clip.state_dict())}

    teacher = clip_touch(OWN, LearnedStyle(metadata, arrays))
    live, styles = load_network(LiveNetwork, folder / f"{PIANO.live.name}.safetensors")
    openings = [each.select(slice(_MOST_LIVE_NOTES // len(train))) for each in train]
    taught = with_teacher(piano_dataset(OWN, OWN, openings), teacher, _PIANO).recordings
    played, unheard = ([LiveExamples(each, _PIANO) for each in side] for side in (taught, held))
    tune = partial(fine_tuning.tune, "Learning live play", schedule=_LIVE_SCHEDULE)
    live_score = _tune(live, styles, played, unheard, live_loss, tune)
    metadata["live"] = {"spread": live_spread(live, 0, played, unheard)}
    arrays["live"] = stored("live", live.export())
    return LearnedStyle(metadata, arrays), clip_score, live_score


def _solo(clip: Clip) -> Recording:
    """As one track: the numbers of a user's tracks mean nothing."""
    notes = clip.notes.copy()
    notes["voice"] = 0
    return Recording.of(replace(clip, notes=notes), OWN)


def _sampler(pieces: Sequence[_Examples]) -> Sampler[_Examples]:
    sampler = Sampler[_Examples]()
    sampler.add(pieces, 0, piano_dataset(OWN, OWN, [each.recording for each in pieces]).chances)
    return sampler


def _tune(
    model: TouchNetwork,
    styles: list[str],
    train: list[_Examples],
    held: list[_Examples],
    loss: Callable[[nn.Module, Sampler[_Examples], Generator], Tensor],
    tune: Callable[[nn.Module, Callable[[Generator], Tensor]], None],
) -> TouchScore:
    """Leaves `model` with one style, grown from the built-in one that is nearest to `train`."""
    held_out = [piece.whole() for piece in held]
    before = [_r(model, held_out, row) for row in range(len(styles))]
    sample = [piece.whole() for piece in train[:_COMPARED]]
    start = max(range(len(styles)), key=partial(_r, model, sample))
    row = model.codebook.weight.detach()[start : start + 1].clone()
    model.codebook = nn.Embedding.from_pretrained(row, freeze=False)
    shipped = deepcopy(model.state_dict())
    trained = [piece for number, piece in enumerate(train) if number % _ONE_IN != 1]
    tune(model, partial(loss, model, _sampler(trained)))
    _step_back(model, shipped, [piece.whole() for piece in train[1::_ONE_IN][:_COMPARED]])
    nearest = styles[np.argmax(before)]
    return TouchScore(len(train), len(held), _r(model, held_out, 0), nearest, max(before))


def _step_back(model: TouchNetwork, shipped: dict[str, Tensor], unseen: list[Example]) -> None:
    """Keep as much of the change as helps on files that were not trained on. A few files are soon
    learnt by heart, which would leave a player much like a built-in one worse off."""
    tuned = deepcopy(model.state_dict())

    def keep(share: float) -> float:
        model.load_state_dict({name: shipped[name].lerp(tuned[name], share) for name in tuned})
        return _r(model, unseen, 0)

    keep(max((1.0, 0.75, 0.5, 0.25), key=keep))


def _r(model: TouchNetwork, examples: list[Example], row: int) -> float:
    return correlations(model, examples, row).get(Head.LOUDNESS, 0)
