"""Whether the installed files are whole, the models play, and the learned styles open."""

import base64
import hashlib
import platform
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import distribution
from pathlib import Path

from stylebridge.bridge.doctor import REINSTALL, Finding
from stylebridge.bridge.faults import as_error
from stylebridge.engine.errors import StylebridgeError
from stylebridge.weights import SHIPPED

_VISUAL_C = "Install Microsoft's Visual C++ Redistributable, which ONNX Runtime needs. Or: "


def check_files() -> Iterator[Finding]:
    """A model with a few wrong bytes still loads, so compare with the installer's checksums."""
    installed, spoilt = distribution("stylebridge"), []
    for file in installed.files or ():
        path = Path(file.locate())
        if not file.hash or file.parts[0] != "stylebridge":
            continue
        digest = hashlib.new(file.hash.mode, path.read_bytes() if path.is_file() else b"").digest()
        if base64.urlsafe_b64encode(digest).decode().rstrip("=") != file.hash.value:
            spoilt.append(str(file))
    if spoilt:
        yield Finding("FAULT", f"Missing or damaged: {', '.join(spoilt[:5])}. {REINSTALL}")
    else:
        system = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
        yield Finding("ok", f"Stylebridge {installed.version} on {system}.")


def check_models(weights: Path) -> Iterator[Finding]:
    try:
        trials = _trials(weights)
    except ImportError as error:
        advice = _VISUAL_C if platform.system() == "Windows" else ""
        yield Finding("FAULT", f"The models cannot run ({error}). {advice}{REINSTALL}")
        return
    played, failed = [], dict[str, list[str]]()
    for name, (files, trial) in trials.items():
        if files and weights != SHIPPED and not any(weights.glob(files)):
            continue  # a folder of the user's own needs only what the engine starts with
        try:
            trial()
            played.append(name)
        except Exception as error:
            failed.setdefault(as_error(error).sentence, []).append(name)
    if played:
        yield Finding("ok", f"These play: {', '.join(played)}.")
    for sentence, names in failed.items():
        yield Finding("FAULT", f"{', '.join(names)}: {sentence}")


def _trials(weights: Path) -> dict[str, tuple[str, Callable[[], object]]]:
    """For each model, its files if the engine can do without, and a job that needs it."""
    from stylebridge.bridge.jobs import LocalEngine
    from stylebridge.engine.music.clip import BEAT, Clip, make_notes
    from stylebridge.engine.options import MODELS, Options

    engine = LocalEngine(weights)
    clip = Clip(make_notes([0, 0, BEAT, BEAT], BEAT, [64, 48, 62, 55]), 4 * BEAT)

    def touch(job: str) -> object:
        return engine.dynamics(clip, engine.styles(job)[0], live=job == "live")

    trials: dict[str, tuple[str, Callable[[], object]]] = {
        "arranger": ("", lambda: engine.transfer(clip, Options(engine.styles("transfer")[0]))),
        "touch": ("", partial(touch, "dynamics")),
        "live touch": ("", partial(touch, "live")),
        "drums": ("drums.onnx", partial(engine.dynamics, clip, "drums")),
        "live drums": ("drums-live.npz", partial(engine.dynamics, clip, "drums", live=True)),
        "vae": ("vae-*.onnx", partial(engine.make, "vary", clip, Options(""))),
    }
    return trials | {
        model: (f"{model}-jazz.onnx", partial(engine.dynamics, clip, "jazz", model=model))
        for model in MODELS["dynamics"][1:]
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
