"""Whether the installed files are whole, the models play, and the learned styles open."""

import base64
import hashlib
import platform
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from stylebridge.bridge.doctor import REINSTALL, Finding, remedy
from stylebridge.bridge.faults import as_error
from stylebridge.engine.errors import StylebridgeError
from stylebridge.weights import SHIPPED


def check_files() -> Iterator[Finding]:
    """A model with a few wrong bytes still loads, so compare with the installer's checksums."""
    installed, damaged = distribution("stylebridge"), []
    for file in installed.files or ():
        path = Path(file.locate())
        if not file.hash or file.parts[0] != "stylebridge":
            continue
        digest = hashlib.new(file.hash.mode, path.read_bytes() if path.is_file() else b"").digest()
        if base64.urlsafe_b64encode(digest).decode().rstrip("=") != file.hash.value:
            damaged.append(str(file))
    if damaged:
        yield Finding("FAULT", f"Missing or damaged: {', '.join(damaged[:5])}. {REINSTALL}")
    else:
        system = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
        yield Finding("ok", f"Stylebridge {installed.version} on {system}.")


def check_models(weights: Path) -> Iterator[Finding]:
    try:
        trials = _trials(weights)
    except ImportError as error:
        yield Finding("FAULT", f"The models cannot run ({error}). {remedy(error)}")
        return
    played, failed = [], dict[str, list[str]]()
    for name, (files, trial) in trials.items():
        if files and weights != SHIPPED and not any(weights.glob(files)):
            continue  # a folder of the user's own needs only what the engine starts with
        try:
            trial()
            played.append(name)
        except Exception as error:
            failed.setdefault(str(as_error(error)), []).append(name)
    if played:
        yield Finding("ok", f"These play: {', '.join(played)}.")
    for message, names in failed.items():
        yield Finding("FAULT", f"{', '.join(names)}: {message}")


def _trials(weights: Path) -> dict[str, tuple[str, Callable[[], object]]]:
    """For each model, its files if the engine can do without, and a job that needs it."""
    import stylebridge.engine.models.runtime  # noqa: F401 (if this fails, so does every model)
    from stylebridge.engine.jobs import Engine
    from stylebridge.engine.music.clip import BEAT, Clip, make_notes
    from stylebridge.engine.options import MODELS, Options
    from stylebridge.engine.styles.builtin import PREFIX, STYLES

    engine = Engine(weights)
    # A bare tune, so that its phrases and chords have to be found.
    clip = Clip(
        make_notes(range(0, 8 * BEAT, BEAT), BEAT, [64, 62, 60, 62, 64, 65, 62, 60]), 8 * BEAT
    )

    def job(name: str, style: str, **options: Any) -> Callable[[], object]:
        return partial(engine.run, name, clip, Options(PREFIX + style, **options))

    return {
        **{name: ("", job("transfer", name)) for name, style in STYLES.items() if style.texture},
        "live harmony": ("live-harmony.*", job("transfer", "bach", live=True)),
        "perform": ("", job("perform", "classical")),
        "touch": ("", job("dynamics", "jazz")),
        "live touch": ("", job("dynamics", "jazz", live=True)),
        "drums": ("drums.onnx", job("dynamics", "drums")),
        "drum timing": ("drums-timing.onnx", job("perform", "drums")),
        "live drums": ("drums-live.npz", job("dynamics", "drums", live=True)),
        "classifier": ("classifier.onnx", partial(engine.run, "classify", clip, Options())),
        "vae": ("vae-*.onnx", partial(engine.run, "vary", clip, Options())),
        **{
            model: (f"{model}-jazz.onnx", job("dynamics", "jazz", model=model))
            for model in MODELS["dynamics"][1:]
        },
    }


def check_styles() -> Iterator[Finding]:
    from stylebridge.bridge.cli.styles import jobs_of
    from stylebridge.engine.styles import store

    found = {path: jobs_of(path) for path in store.files()}
    sound = [
        path.stem.lower() for path, jobs in found.items() if not isinstance(jobs, StylebridgeError)
    ]
    if sound or not found:
        yield Finding("ok", f"Learned: {', '.join(sound) or 'none'}.")
    for path, jobs in found.items():
        if isinstance(jobs, StylebridgeError):
            yield Finding("FAULT", f"{jobs} It is {path}")
