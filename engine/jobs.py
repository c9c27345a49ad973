"""The table of jobs, and the engine that does them.

The command line, Python and OSC all follow the table. Nothing heavy is imported until a job runs.
"""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.options import MODELS, OPTIONS, Option, Options
from stylebridge.weights import SHIPPED

if TYPE_CHECKING:
    from stylebridge.engine.models.performance.live import LiveTouch
    from stylebridge.engine.music.clip import Clip
    from stylebridge.engine.styles.registry import Registry

STYLE_LISTS = ("transfer", "dynamics", "live", "perform")  # each has a list of styles
MAX_CLASSES, SHARE_PARTS = 16, 1000  # `classify` names so many styles, in thousandths


@dataclass(frozen=True)
class Job:
    name: str
    about: str
    function: str  # within `engine`; it takes the registry, the clip and the options
    # A clip with new tracks; new notes or velocities on the same tracks; or no clip.
    gives: Literal["arrangement", "variation", "performance", "velocities", "shares", "report"]
    option_names: str
    examples: tuple[str, ...] = ()
    clips: int = 1  # how many it reads
    hears_drums: bool = False  # it is given the drums beside the pitched notes
    series: Literal["takes", "steps"] | None = None  # how one command gives several results
    overrides: dict[str, dict[str, Any]] = field(default_factory=dict)  # of its options

    @property
    def module(self) -> ModuleType:
        """That of its function. For a report, it also has `report_lines`."""
        return import_module(f"stylebridge.engine.{self.function.rpartition('.')[0]}")

    @property
    def gives_clip(self) -> bool:
        return self.gives not in ("shares", "report")

    @cached_property
    def options(self) -> dict[str, Option]:
        changes = dict(self.overrides)
        if models := MODELS.get(self.name):
            about = f"The model; by default, `{models[0]}`"
            changes["model"] = {"choices": ("auto", *models), "metavar": None, "about": about}
        names = self.option_names.split()
        return {name: replace(OPTIONS[name], **changes.get(name, {})) for name in names}

    def read(self, values: dict[str, Any]) -> Options:
        """The options that a user gave, with this job's defaults for the rest."""
        if unknown := [name for name in values if name not in self.options]:
            raise StylebridgeError(
                "bad_value",
                f"{self.name} has no option {unknown[0]!r:.40}. "
                f"It has: {', '.join(self.options) or 'none'}.",
            )
        return Options(**{name: each.read(values.get(name)) for name, each in self.options.items()})


# fmt: off
JOBS = {job.name: job for job in (
    Job("transfer", "Rearrange a clip in a style, or a blend of styles. The tune is kept.",
        "job_functions.transfer", "arrangement",
        "style amount seed density swing chords bars lock no_melody new_melody "
        "melody keep role key pickup loop live model temperature",
        ("tune.mid --to bach -o chorale.mid", "*.mid --to pop:0.7,ragtime:0.3 -o takes"),
        series="takes"),
    Job("perform", "Play a clip in a style: its velocities, timing, lengths and pedal.",
        "job_functions.perform", "performance",
        "style amount swing rubato pedal_as_lengths keep pickup loop",
        ("keys.mid --to jazz -o swung.mid", "prelude.mid --to classical --rubato -o played.mid"),
        hears_drums=True),
    Job("dynamics", "Give a clip a pianist's or a drummer's touch. Only velocities change.",
        "job_functions.dynamics", "velocities",
        "style amount keep live model",
        ("keys.mid --to jazz -o played.mid", "beat.mid --to drums-funk -o played.mid")),
    Job("generate", "Write a new 4-bar phrase, in C major unless a key is given.",
        "job_functions.generate", "arrangement",
        "style seed density swing chords no_melody key metre tempo loop temperature",
        ("--style bach --key Gm -n 8 -o phrases",),
        clips=0, series="takes",
        # A MIDI file cannot hold a tempo much under 4.
        overrides={"metre": {"default": "4/4"}, "tempo": {"default": 100.0, "low": 4}}),
    Job("vary", "Write a near or far take on a clip's tune, over its own accompaniment.",
        "job_functions.vary", "variation",
        "amount seed temperature melody keep role key pickup",
        ("tune.mid --amount 0.2 -n 4 -o takes",),
        series="takes",
        overrides={"amount": {"default": 0.4, "about": "The share of the tune that is rewritten"}}),
    Job("morph", "Write the steps between two clips, in the metre and tempo of the first.",
        "job_functions.morph", "arrangement",
        "seed temperature keep",
        ("verse.mid chorus.mid --steps 3 -o between",),
        clips=2, series="steps"),
    Job("classify", "Say which phrase style a clip is most like.",
        "job_functions.classify", "shares", "", ("chorale.mid takes/*.mid",)),
    Job("analyse", "Say what is heard in a clip: the tune's track, key, chords, phrases and drums.",
        "analysis.analyse", "report", "melody role key pickup", ("song.mid", "song.mid --json")),
)}
# fmt: on


class Runner(ABC):
    """Runs jobs: the `Engine` in this process, and the OSC `Client` in another."""

    def run(self, job: str, clip: "Clip", options: Options = Options()) -> Any:  # noqa: B008
        """A whole clip, with all that the job leaves alone; or the job's report."""
        from stylebridge.engine.selection import Selection

        selection = Selection(JOBS[job], clip, options, whole=True)
        return selection.put_back(self.run_on_part(job, selection.part, selection.options))

    @abstractmethod
    def run_on_part(self, job: str, part: "Clip", options: Options) -> Any:
        """The job's own result, from just the notes that it works on."""

    @abstractmethod
    def styles(self, job: str) -> tuple[str, ...]:
        """The names in one of STYLE_LISTS."""


class Engine(Runner):
    """Loads each model when it is first needed. Jobs may run on several threads at once."""

    def __init__(self, weights: Path | str = SHIPPED) -> None:
        self.weights = Path(weights)

    @cached_property
    def registry(self) -> "Registry":
        from stylebridge.engine.styles.registry import Registry

        return Registry(self.weights)

    def run_on_part(self, job: str, part: "Clip", options: Options) -> Any:
        work = getattr(JOBS[job].module, JOBS[job].function.rpartition(".")[2])
        return work(self.registry, part, options)

    def styles(self, job: str) -> tuple[str, ...]:
        return self.registry.names(job)

    @property
    def live_touch(self) -> "LiveTouch":
        return self.registry.live_touch

    def warm(self) -> None:
        """Load the everyday models and run each, so that the first request is as quick as any."""
        from stylebridge.engine.music.clip import BEAT, Clip, make_notes

        onsets = range(0, 4 * BEAT, BEAT)
        clip = Clip(make_notes(onsets, BEAT, [64, 62, 62, 60]), 4 * BEAT)
        for name in ("transfer", "dynamics", "live"):
            job = "dynamics" if name == "live" else name
            for style in self.registry.one_for_each_model(name):
                self.run(job, clip, Options(style, live=name == "live"))
        # A folder of the user's own weights need not have the models of these.
        with suppress(StylebridgeError):
            self.run("perform", clip, Options(self.styles("perform")[0]))
        with suppress(StylebridgeError):
            self.run("vary", clip)
