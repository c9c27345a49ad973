"""Requests of every kind, each with the answer that an engine in this process gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from stylebridge.bridge.bench.material import tune
from stylebridge.bridge.jobs import LocalEngine
from stylebridge.bridge.osc.client import Client
from stylebridge.bridge.osc.clips import note_rows_in_beats
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.clip import Clip
from stylebridge.engine.options import Options

Engine = LocalEngine | Client


@dataclass(frozen=True)
class Request:
    run: Callable[[Client], object]
    expected: object

    @classmethod
    def of(cls, local: LocalEngine, job: Callable[[Engine], object]) -> "Request":
        return cls(job, outcome(partial(job, local)))


def outcome(job: Callable[[], object]) -> object:
    """The result, or the code of its refusal."""
    try:
        return job()
    except StylebridgeError as error:
        return error.code


def make(job: str, clip: Clip, take: Options, engine: Engine) -> object:
    made = engine.make(job, clip, take)
    return made.notes.tolist(), made.length, made.voice_names


def _touch(clip: Clip, style: str, live: bool, engine: Engine) -> object:
    return engine.dynamics(clip, style, live=live).tolist()


def _in_one_message(clip: Clip, style: str, client: Client) -> object:
    rows = np.reshape(note_rows_in_beats(clip.notes), (-1, 5))[:, :4].ravel().tolist()
    return client.ask("dynamics", style=style, tempo=clip.tempo, rows=rows)["rows"]


def errands(local: LocalEngine, random: np.random.Generator, seed: int) -> Iterator[Request]:
    """About two dozen, on clips of their own, so that a crossed answer is a wrong one."""
    for style in local.styles("transfer")[:4]:
        yield Request.of(
            local, partial(make, "transfer", tune(random, 1), Options(style, seed=seed))
        )
    for style in local.styles("dynamics")[:4]:
        clip = tune(random, 1)
        yield Request(partial(_in_one_message, clip, style), _touch(clip, style, False, local))
        yield Request.of(local, partial(_touch, tune(random, 1), style, False))
        yield Request.of(local, partial(_touch, tune(random, 6), style, False))
    clip, take = tune(random, 1), Options(local.styles("transfer")[0], 0.5, seed)
    for job in ("generate", "vary", "morph"):
        yield Request.of(local, partial(make, job, clip, replace(take, target=tune(random, 1))))
    yield Request.of(local, lambda engine: engine.classify(clip))
    yield Request.of(local, partial(_touch, clip, local.styles("live")[0], True))
    yield Request.of(local, lambda engine: engine.styles("transfer"))
    yield Request.of(local, partial(make, "transfer", clip, Options("no such style")))
    yield Request.of(local, partial(make, "transfer", replace(clip, drums=True), take))
