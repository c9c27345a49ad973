"""What a user can ask of a job. Imports nothing heavy, so that `--help` stays quick."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from stylebridge.engine.errors import StylebridgeError

if TYPE_CHECKING:
    from stylebridge.engine.music.clip import Clip

ROLES = ("auto", "melody", "chords", "bass")
MAX_SEED = (1 << 31) - 1
MAKERS = ("transfer", "generate", "vary", "morph")  # the jobs that give a new clip
MODELS = {"transfer": ("arranger", "vae"), "dynamics": ("touch", "g2", "cnn-lstm2")}  # best first
TEMPERATURE, HOTTEST = 1.0, 2.0


@dataclass(frozen=True)
class Options:
    style: str  # a name, or a blend such as "bach:0.7,pop:0.3"
    amount: float = 1.0
    seed: int = 0
    role: str = "auto"  # what the clip holds; "melody" includes a melody with accompaniment
    model: str = "auto"
    temperature: float = TEMPERATURE  # of the tunes that the VAE writes
    target: "Clip | None" = None  # what `morph` leads to

    def check(self) -> None:
        if not 0 <= self.seed <= MAX_SEED:
            raise StylebridgeError(
                "bad_value", f"The seed must be from 0 to {MAX_SEED:,}, not {self.seed}."
            )
        if self.role not in ROLES:
            raise StylebridgeError(
                "bad_value", f"{self.role[:40]!r} is not a role. Choose from {', '.join(ROLES)}."
            )
        if not 0 <= self.temperature <= HOTTEST:
            raise StylebridgeError(
                "bad_value",
                f"The temperature must be from 0 to {HOTTEST:g}, not {self.temperature:g}.",
            )


def choose_model(job: str, name: str) -> str:
    models = MODELS[job]
    if name not in ("auto", *models):
        raise StylebridgeError(
            "bad_value", f"{name[:40]!r} is not a model of {job}. Choose from {', '.join(models)}."
        )
    return models[0] if name == "auto" else name
