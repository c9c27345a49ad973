"""Requests of every kind, each with the answer that an engine in this process gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from stylebridge.bridge.bench.material import tune
from stylebridge.bridge.bench.tasks import TASKS, Task
from stylebridge.bridge.osc.client import Client
from stylebridge.bridge.osc.clips import note_rows_in_beats
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import Engine, Runner
from stylebridge.engine.music.clip import Clip


@dataclass(frozen=True)
class Request:
    run: Callable[[Client], object]
    expected: object

    @classmethod
    def of(cls, local: Engine, task: Task, clip: Clip, seed: int = 0) -> "Request":
        run = partial(_answer, task, clip, seed)
        return cls(run, outcome(partial(run, local)))


def outcome(job: Callable[[], object]) -> object:
    """The result, or the code of its refusal."""
    try:
        return job()
    except StylebridgeError as error:
        return error.code


def _answer(task: Task, clip: Clip, seed: int, engine: Runner) -> object:
    made = task.request(engine, clip, seed)
    if not isinstance(made, Clip):
        return made
    return made.notes.tolist(), made.length, [track.name for track in made.tracks]


def _in_one_message(clip: Clip, style: str, client: Client) -> object:
    rows = np.reshape(note_rows_in_beats(clip.notes), (-1, 5))[:, :4].ravel().tolist()
    return client.ask("dynamics", style=style, tempo=clip.tempo, rows=rows)["rows"]


def requests(local: Engine, random: np.random.Generator, seed: int) -> Iterator[Request]:
    """Each has a clip of its own, so that a crossed answer is a wrong one."""
    for task in TASKS.values():
        if "model" not in task.options:  # those are loaded anew whenever another has run
            yield Request.of(local, task, tune(random, 1), seed)
    for style in local.styles("dynamics")[:4]:
        clip, task = tune(random, 1), Task("dynamics", style)
        velocities = task.request(local, clip, seed).notes["velocity"].tolist()
        yield Request(partial(_in_one_message, clip, style), velocities)
        yield Request.of(local, task, tune(random, 6))
    yield Request(lambda client: client.styles("transfer"), local.styles("transfer"))
    yield Request.of(local, Task("transfer", "no such style"), clip)
    yield Request.of(local, Task("transfer", "bach"), replace(clip, drums=True))
