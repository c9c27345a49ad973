"""A function for each job. Their options are those of the commands, from the same table."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, overload

from stylebridge import option_types as types
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import JOBS, STYLE_LISTS, Engine, Runner

if TYPE_CHECKING:
    from stylebridge.bridge.osc.client import Client
    from stylebridge.clip import Clip

    Source = Clip | str | PathLike[str]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_shared_engine = cache(Engine)


def _documented(function: _Function) -> _Function:
    job = JOBS[function.__name__]
    options = "".join(f"\n{name}: {option.about}." for name, option in job.options.items())
    function.__doc__ = "\n\n".join(filter(None, (job.about, function.__doc__, options.strip())))
    return function


def read(path: str | PathLike[str]) -> Clip:
    """A MIDI file, with all its tracks and events."""
    from stylebridge.clip import Clip
    from stylebridge.engine.midi.file import read_clip

    try:
        return Clip.of(read_clip(Path(path)))
    except StylebridgeError as error:
        raise StylebridgeError(error.code, f"{path}: {error}") from None


def connect(port: int = 16850, host: str = "127.0.0.1") -> Client:
    """A running engine, to give to any job as `engine`. Use it in a `with`."""
    from stylebridge.bridge.osc.client import Client

    return Client(port, host)


def styles(engine: Runner | None = None) -> dict[str, tuple[str, ...]]:
    """The styles that each job takes, learned ones included."""
    return {job: (engine or _shared_engine()).styles(job) for job in STYLE_LISTS}


@overload
def transfer(clip: Source, style: str, **options: Unpack[types.Transfer]) -> Clip: ...
@overload
def transfer(
    clip: Source, style: str, *, n: int, **options: Unpack[types.Transfer]
) -> list[Clip]: ...
@_documented
def transfer(clip: Source, style: str, *, n: int | None = None, **options: Any) -> Any:
    """With `n`, it gives a list of so many takes, a seed apart."""
    return _run("transfer", [clip], {"style": style, **options}, n)


@_documented
def perform(clip: Source, style: str, **options: Unpack[types.Perform]) -> Clip:
    return _run("perform", [clip], {"style": style, **options})


@_documented
def dynamics(clip: Source, style: str, **options: Unpack[types.Dynamics]) -> Clip:
    return _run("dynamics", [clip], {"style": style, **options})


@overload
def generate(style: str, **options: Unpack[types.Generate]) -> Clip: ...
@overload
def generate(style: str, *, n: int, **options: Unpack[types.Generate]) -> list[Clip]: ...
@_documented
def generate(style: str, *, n: int | None = None, **options: Any) -> Any:
    """With `n`, it gives a list of so many phrases, a seed apart."""
    return _run("generate", [], {"style": style, **options}, n)


@overload
def vary(clip: Source, **options: Unpack[types.Vary]) -> Clip: ...
@overload
def vary(clip: Source, *, n: int, **options: Unpack[types.Vary]) -> list[Clip]: ...
@_documented
def vary(clip: Source, *, n: int | None = None, **options: Any) -> Any:
    """With `n`, it gives a list of so many takes, a seed apart."""
    return _run("vary", [clip], options, n)


@_documented
def morph(
    source: Source, target: Source, steps: int = 5, **options: Unpack[types.Morph]
) -> list[Clip]:
    return _run("morph", [source, target], options, steps)


@_documented
def classify(clip: Source, **options: Unpack[types.Classify]) -> dict[str, float]:
    """Each style's share, the likeliest first."""
    return _run("classify", [clip], options)


@_documented
def analyse(clip: Source, **options: Unpack[types.Analyse]) -> dict[str, Any]:
    """The plain values that `--json` prints for a file."""
    return _run("analyse", [clip], options)


def _run(
    name: str, sources: list[Source], given: Mapping[str, Any], count: int | None = None
) -> Any:
    from stylebridge.clip import Clip
    from stylebridge.engine.selection import BLANK

    job, values = JOBS[name], dict(given)
    engine = values.pop("engine", None) or _shared_engine()
    options = job.read(values)
    clip, *target = [_as_clip(source) for source in sources] or [BLANK]
    options = replace(options, target=target[0]) if target else options
    if count is None:
        result = engine.run(name, clip, options)
        return Clip.of(result) if job.gives_clip else result
    series = options.steps(count) if job.series == "steps" else options.takes(count)
    return [Clip.of(engine.run(name, clip, each)) for each in series]


def _as_clip(source: Source) -> Any:
    from stylebridge.engine.music.clip import Clip

    if isinstance(source, str | PathLike):
        return read(source)
    if not isinstance(source, Clip):
        raise TypeError(f"A job takes a Clip or a path, not {type(source).__name__}.")
    return source
