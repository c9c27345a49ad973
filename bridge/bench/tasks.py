"""Every job that is timed, as a request over OSC and as a command."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from stylebridge.bridge.osc.client import Client
from stylebridge.engine.music.clip import Clip
from stylebridge.engine.options import MODELS, Options
from stylebridge.engine.training.corpus import PHRASE_STYLES

IN, OUT = "in.mid", "out"


@dataclass(frozen=True)
class Task:
    request: Callable[[Client, Clip, int], object]  # the number is a seed
    command: str
    takes_clip: bool = True


def _making(job: str, command: str, take: Options) -> Task:
    def request(client: Client, clip: Clip, seed: int) -> Clip:
        target = _fourth_up(clip) if job == "morph" else None
        source = replace(clip, notes=clip.notes[:0]) if job == "generate" else clip
        return client.make(job, source, replace(take, seed=seed, target=target))

    return Task(request, f"{job} {command} -o {OUT}/", takes_clip=job != "generate")


def _fourth_up(clip: Clip) -> Clip:
    notes = clip.notes.copy()
    notes["pitch"] = (notes["pitch"] + 5).clip(0, 127)
    return replace(clip, notes=notes)


def _touching(style: str, option: str = "", live: bool = False, model: str = "auto") -> Task:
    ask = partial(Client.dynamics, style=style, live=live, model=model)
    return Task(
        lambda client, clip, _: ask(client, clip), f"dynamics {IN} --to {style} {option} -o {OUT}/"
    )


TASKS = {
    **{
        f"transfer to {s}": _making("transfer", f"{IN} --to {s}", Options(s)) for s in PHRASE_STYLES
    },
    **{
        f"vae to {s}": _making("transfer", f"{IN} --to {s} --model vae", Options(s, model="vae"))
        for s in ("bach", "pop")
    },
    **{f"generate {s}": _making("generate", f"--style {s}", Options(s)) for s in PHRASE_STYLES},
    "vary": _making("vary", f"{IN} --amount 0.5", Options("", 0.5)),
    "morph": _making("morph", f"{IN} {IN} --steps 1", Options("", 0.5)),
    "classify": Task(lambda client, clip, _: client.classify(clip), f"classify {IN}"),
    "dynamics to jazz": _touching("jazz"),
    "dynamics to drums": _touching("drums"),
    "dynamics, live model": _touching("jazz", "--live", live=True),
    **{
        f"dynamics, {m}": _touching("jazz", f"--model {m}", model=m) for m in MODELS["dynamics"][1:]
    },
}
