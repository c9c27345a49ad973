"""Every job that is timed, as a request over OSC and as a command."""

from dataclasses import dataclass, field, replace
from typing import Any

from stylebridge.engine.jobs import JOBS, Runner
from stylebridge.engine.music.clip import Clip
from stylebridge.engine.options import MODELS, Options
from stylebridge.engine.selection import BLANK
from stylebridge.engine.styles.builtin import PHRASE_STYLES

IN, OUT = "in.mid", "out"


@dataclass(frozen=True)
class Task:
    job: str
    style: str = ""
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def takes_clip(self) -> bool:
        return JOBS[self.job].clips > 0

    def request(self, engine: Runner, clip: Clip, seed: int) -> Any:
        options = Options(self.style, seed=seed, **self.options)
        if JOBS[self.job].clips == 2:
            options = replace(options, amount=0.5, target=_fourth_up(clip))
        return engine.run_on_part(self.job, clip if self.takes_clip else BLANK, options)

    @property
    def command(self) -> list[str]:
        job = JOBS[self.job]
        words = [job.name, *[IN] * job.clips]
        words += ["--to" if job.clips else "--style", self.style] if self.style else []
        for name, value in self.options.items():
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
        words += ["--steps", "1"] if job.series == "steps" else []
        return [*words, "-o", f"{OUT}/"] if job.gives_clip else words


def _fourth_up(clip: Clip) -> Clip:
    notes = clip.notes.copy()
    notes["pitch"] = (notes["pitch"] + 5).clip(0, 127)
    return replace(clip, notes=notes)


TASKS = {
    **{f"transfer to {s}": Task("transfer", s) for s in PHRASE_STYLES},
    "transfer, typed chords": Task("transfer", "bach", {"chords": "C Am F G7"}),
    "transfer, two bars": Task("transfer", "bach", {"bars": "3-4"}),
    "transfer, new melody": Task("transfer", "pop", {"new_melody": True}),
    "transfer, live model": Task("transfer", "bach", {"live": True}),
    **{f"vae to {s}": Task("transfer", s, {"model": "vae"}) for s in ("bach", "pop")},
    **{f"generate {s}": Task("generate", s) for s in PHRASE_STYLES},
    "vary": Task("vary", options={"amount": 0.5}),
    "morph": Task("morph"),
    **{job: Task(job) for job in ("classify", "analyse")},
    **{f"perform to {s}": Task("perform", s) for s in ("jazz", "classical", "pop", "drums")},
    **{f"dynamics to {s}": Task("dynamics", s) for s in ("jazz", "drums")},
    "dynamics, live model": Task("dynamics", "jazz", {"live": True}),
    **{f"dynamics, {m}": Task("dynamics", "jazz", {"model": m}) for m in MODELS["dynamics"][1:]},
}
