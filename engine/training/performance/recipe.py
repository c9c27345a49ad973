"""Trains and exports the piano's and the drums' models. Needs the `train` extra."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from stylebridge.engine.models.performance.clip import TIMING_SUFFIX, ClipTouch
from stylebridge.engine.models.performance.drums.clip import DRUM_MODEL, DrumTouch
from stylebridge.engine.models.performance.drums.styles import STYLES as DRUM_STYLES
from stylebridge.engine.models.performance.drums.styles import is_drums
from stylebridge.engine.models.performance.heads import Head
from stylebridge.engine.models.performance.network import (
    LiveNetwork,
    PerformanceNetwork,
    Sizes,
    TouchNetwork,
)
from stylebridge.engine.models.performance.styles import STYLES, SWUNG_STYLES
from stylebridge.engine.training.export import export_graph, load_weights, save_weights
from stylebridge.engine.training.loop import Run, fit
from stylebridge.engine.training.performance import calibration
from stylebridge.engine.training.performance.clip_dataset import ClipExamples
from stylebridge.engine.training.performance.datasets import Dataset
from stylebridge.engine.training.performance.instruments import KIT, PIANO, Instrument, Model
from stylebridge.engine.training.performance.live_dataset import LiveExamples
from stylebridge.engine.training.performance.losses import (
    Sampler,
    clip_loss,
    correlations,
    live_loss,
)
from stylebridge.engine.training.performance.recordings import Recording

_Network = TypeVar("_Network", bound=TouchNetwork)
_Examples = TypeVar("_Examples", ClipExamples, LiveExamples)
_VALIDATED = 24  # recordings of each dataset
_FINE_TUNING_RATE = 0.4
_SETTLING = 400  # notes; see LiveShaper


class _Method(nn.Module):
    """One method of a network, as a module that can be exported."""

    def __init__(self, network: nn.Module, name: str) -> None:
        super().__init__()
        self.network, self._name = network, name

    def forward(self, *inputs: Tensor) -> Any:
        return getattr(self.network, self._name)(*inputs)


def train_clip(run: Run, styles: Sequence[str] = STYLES, instrument: Instrument = PIANO) -> None:
    """Write the whole-clip model into `run.out`."""
    train, valid = (instrument.read(run.corpus, styles, split) for split in ("train", "valid"))
    examples = _timed_examples(instrument)
    model = _start(run, instrument.clip, PerformanceNetwork, styles)
    loss = partial(clip_loss, model, _sampler(train, styles, examples))
    _fit(run, instrument.clip, model, loss, _validation(valid, styles, examples))
    export_clip(model, styles, train, instrument, run.out)


def train_live(run: Run, styles: Sequence[str] = STYLES, instrument: Instrument = PIANO) -> None:
    """Write the live model into `run.out`. A whole-clip model that is there is its teacher."""
    train, valid = (
        [each for each in instrument.read(run.corpus, styles, split) if not each.borrowed]
        for split in ("train", "valid")
    )
    distilled = train
    if (run.out / f"{instrument.clip.name}.onnx").exists():
        teacher = DrumTouch(run.out) if instrument.clip.name == DRUM_MODEL else ClipTouch(run.out)
        distilled = [with_teacher(dataset, teacher, instrument) for dataset in train]
    examples = partial(LiveExamples, instrument=instrument)
    model = _start(run, instrument.live, LiveNetwork, styles)
    loss = partial(live_loss, model, _sampler(distilled, styles, examples))
    _fit(run, instrument.live, model, loss, _validation(valid, styles, examples))
    export_live(model, styles, train, valid, instrument, run.out)


def train_drums(run: Run, styles: Sequence[str] = DRUM_STYLES) -> None:
    train_clip(run, styles, KIT)
    train_live(run, styles, KIT)


def export_clip(
    model: PerformanceNetwork,
    styles: Sequence[str],
    train: list[Dataset],
    instrument: Instrument,
    folder: Path,
) -> None:
    name, examples = instrument.clip.name, _timed_examples(instrument)
    _save(model, styles, folder / f"{name}.safetensors")
    spreads, gains = [], []
    for style in styles:
        own = [dataset for dataset in train if dataset.style == style]
        played = _sampler([dataset for dataset in own if not dataset.borrowed], styles, examples)
        spreads.append(calibration.velocity_spread(model, played))
        borrowed = any(dataset.borrowed for dataset in own)
        timed = _sampler(own, styles, examples)
        grooves = style in SWUNG_STYLES or is_drums(style)
        gains.append(calibration.head_gains(model, timed, borrowed, grooves))
    metadata = {"styles": list(styles), "spreads": spreads, "gains": gains}
    inputs, axes = clip_example(model.sizes)
    export_graph(_Method(model, "encode"), inputs, axes, folder / f"{name}.onnx", metadata)
    inputs["encoding"], axes["encoding"] = model.encode(*inputs.values())[1].detach(), [0]
    inputs["rows"] = nn.functional.pad(inputs["rows"], (0, model.sizes.timing_inputs))
    export_graph(_Method(model, "timing"), inputs, axes, folder / f"{name}{TIMING_SUFFIX}.onnx")


def export_live(
    model: LiveNetwork,
    styles: Sequence[str],
    train: list[Dataset],
    valid: list[Dataset],
    instrument: Instrument,
    folder: Path,
) -> None:
    def of_style(datasets: list[Dataset], style: str) -> list[LiveExamples]:
        own = [each for d in datasets if d.style == style for each in d.recordings]
        return [LiveExamples(recording, instrument) for recording in own]

    _save(model, styles, folder / f"{instrument.live.name}.safetensors")
    spreads = [
        calibration.live_spread(model, row, own, of_style(valid, style) or own)
        for row, style in enumerate(styles)
        for own in [of_style(train, style)]
    ]
    arrays = {name: array.numpy() for name, array in model.export().items()}
    arrays["settling"] = np.array(_SETTLING)
    path = folder / f"{instrument.live.name}.npz"
    np.savez_compressed(path, allow_pickle=False, styles=styles, spreads=spreads, **arrays)


def clip_example(sizes: Sizes) -> tuple[dict[str, Tensor], dict[str, list[int]]]:
    """Inputs on which to trace a whole-clip model, and their free axes."""
    return {"rows": torch.zeros(8, 1, sizes.inputs), "style": torch.tensor([0])}, {"rows": [0]}


def load_network(kind: type[_Network], path: Path) -> tuple[_Network, list[str]]:
    """A trained network and its styles. Heads that only one of the two has are passed over."""
    state, metadata = load_weights(path)
    network = kind(Sizes(**metadata["sizes"]), len(metadata["styles"]))
    network.load_state_dict(state, strict=False)
    return network.eval(), metadata["styles"]


def with_teacher(dataset: Dataset, teacher: ClipTouch, instrument: Instrument) -> Dataset:
    """Half of each target becomes the teacher's prediction, which has no player's accidents."""

    def distilled(recording: Recording) -> Recording:
        written = recording.on_grid(instrument.grid).clip
        said = teacher.predict(written, dataset.style).by_note(Head.LOUDNESS)
        targets = recording.targets.copy()
        targets[:, Head.LOUDNESS] = (targets[:, Head.LOUDNESS] + said - said.mean()) / 2
        return replace(recording, targets=targets)

    if dataset.style not in teacher.styles:
        return dataset
    return dataset._replace(recordings=list(map(distilled, dataset.recordings)))


def _timed_examples(instrument: Instrument) -> Callable[[Recording], ClipExamples]:
    timed = replace(instrument, features=instrument.timing_features)
    return partial(ClipExamples, instrument=timed)


def _sampler(
    datasets: Sequence[Dataset], styles: Sequence[str], prepare: Callable[[Recording], _Examples]
) -> Sampler[_Examples]:
    sampler, prepared = Sampler[_Examples](), dict[int, _Examples]()
    for _, style, recordings, chances, _ in datasets:
        own = [prepared.setdefault(id(each), prepare(each)) for each in recordings]
        sampler.add(own, styles.index(style), chances)
    return sampler


def _validation(
    valid: Sequence[Dataset], styles: Sequence[str], prepare: Callable[[Recording], _Examples]
) -> Callable[[nn.Module], dict[str, float]]:
    def longest(dataset: Dataset) -> list[Recording]:
        return sorted(dataset.recordings, key=lambda each: len(each.targets))[-_VALIDATED:]

    examples = [[prepare(each).whole() for each in longest(dataset)] for dataset in valid]
    return lambda model: {
        f"{dataset.name} {head.name.lower()} r": r
        for dataset, own in zip(valid, examples, strict=True)
        for head, r in correlations(model, own, styles.index(dataset.style)).items()
    }


def _start(run: Run, model: Model, kind: type[_Network], styles: Sequence[str]) -> _Network:
    """A new network, or the one to fine-tune, where a new style starts as the mean of the old."""
    torch.manual_seed(run.seed)
    if run.start_from is None:
        return kind(model.sizes, len(styles))
    trained, known = load_network(kind, run.start_from / f"{model.name}.safetensors")
    network = kind(replace(trained.sizes, timing_inputs=model.sizes.timing_inputs), len(known))
    network.load_state_dict(trained.state_dict(), strict=False)
    for codebook in network.modules():
        if isinstance(codebook, nn.Embedding):
            old = codebook.weight.detach()
            rows = [old[known.index(style)] if style in known else old.mean(0) for style in styles]
            codebook.weight = nn.Parameter(torch.stack(rows))
    return network


def _fit(
    run: Run,
    model: Model,
    network: TouchNetwork,
    loss: Callable[[Generator], Tensor],
    validate: Callable[[nn.Module], dict[str, float]],
) -> None:
    rate = model.schedule.rate * (_FINE_TUNING_RATE if run.start_from else 1)
    schedule = replace(model.schedule, steps=run.steps or model.schedule.steps, rate=rate)
    fit(network, loss, validate, schedule, run.out / f"{model.name}.checkpoint", run.seed)


def _save(network: TouchNetwork, styles: Sequence[str], path: Path) -> None:
    save_weights(network, path, {"styles": list(styles), "sizes": asdict(network.sizes)})
