"""The commands that train and evaluate the models. They need the `train` extra."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from inspect import signature
from pathlib import Path
from typing import Any

import click

from stylebridge.bridge.cli.options import FOLDER, force_option, json_option, weights_option
from stylebridge.bridge.cli.tables import show
from stylebridge.bridge.faults import missing_extra
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.vae.design import SIZES, VARIANTS
from stylebridge.engine.options import MAX_SEED
from stylebridge.engine.saving import write_whole

_TRAINERS = {  # the module, its function, and the stem of the files that it writes
    "arranger": ("arranger.recipe", "train_arranger", "plan"),
    "keyboard": ("keyboard.recipe", "train_keyboard", "keyboard"),
    "live-harmony": ("live_harmony.recipe", "train_live_harmony", "live-harmony"),
    "melody": ("melody", "train_finder", "melody"),
    "classifier": ("classifier.recipe", "train_classifier", "classifier"),
    "touch": ("performance.recipe", "train_clip", "touch"),
    "live": ("performance.recipe", "train_live", "live"),
    "drums": ("performance.recipe", "train_drums", "drums"),
    "vae": ("vae.recipe", "train_vae", "vae*"),
    "g2": ("velocity_networks", "train_g2", "g2-*"),
    "cnn-lstm2": ("velocity_networks", "train_cnn_lstm2", "cnn-lstm2-*"),
    "dense": ("velocity_networks", "train_dense", "dense-*"),
}
_EVALUATORS = {  # the module, and the weights without which the job is left out of the default
    "transfer": ("transfer", "plan-read.onnx"),
    "arrangement": ("arrangement", "plan-read.onnx"),
    "keyboard": ("keyboard", "keyboard.npz"),
    "harmony": ("harmony", "plan-read.onnx"),
    "comping": ("comping", "plan-read.onnx"),
    "melody": ("melody", "melody.onnx"),
    "live-harmony": ("live_harmony", "live-harmony.npz"),
    "dynamics": ("dynamics", "touch.onnx"),
    "perform": ("performance", "touch.onnx"),
    "drums": ("drums", "drums.onnx"),
    "invention": ("generation", "vae-write.onnx"),
    "vae": ("vae", "vae*.safetensors"),
    "velocity-networks": ("velocity_networks", "*-jazz.onnx"),
    "files": ("files", ""),  # it needs no model
    "learning": ("learning", ""),  # it is slow
}

_TRAIN_EXTRA = ("matplotlib", "onnx", "safetensors", "sklearn", "torch", "tqdm")


@click.command(epilog=f"MODEL is one of: {', '.join(_TRAINERS)}.")
@click.argument("model", type=click.Choice(list(_TRAINERS)), metavar="MODEL")
@click.argument("corpus", type=FOLDER)
@click.option(
    "-o",
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the weights. A run that finds its checkpoint there resumes.",
)
@click.option("--steps", type=click.IntRange(1), help="By default, as many as ours had.")
@click.option("--seed", type=click.IntRange(0, MAX_SEED), default=0, metavar="INTEGER")
@click.option("--start-from", type=FOLDER, help="A folder of weights to fine-tune.")
@click.option("--styles", help="Folders of CORPUS, with commas. By default, those of our model.")
@click.option("--size", type=click.Choice(list(SIZES)), help="Of the VAE. Ours is medium.")
@click.option("--variant", type=click.Choice(list(VARIANTS)), help="Of the VAE. Ours is guided.")
@click.option("--fuse", is_flag=True, help="Compile the VAE's cell. It needs a C++ compiler.")
@force_option
def train(model: str, styles: str | None, force: bool, **run: Any) -> None:
    """Train a model from CORPUS/STYLE/train and CORPUS/STYLE/valid."""
    design = {name: value for name in ("size", "variant", "fuse") if (value := run.pop(name))}
    if design and model != "vae":
        raise click.UsageError("--size, --variant and --fuse are for the VAE.")
    module, function, stem = _TRAINERS[model]
    found = {path.suffix for path in run["out"].glob(f"{stem}.*")}
    if found and ".checkpoint" not in found and not force:
        raise StylebridgeError(
            "exists", f"{run['out']} has a {model} model already. To replace it, add --force."
        )
    trainer = load_with_extra(f"stylebridge.engine.training.{module}", function)
    from stylebridge.engine.training.loop import Run

    names = tuple(dict.fromkeys(filter(None, map(str.strip, (styles or "").split(",")))))
    if names and "styles" not in signature(trainer).parameters:
        raise click.UsageError(f"The {model} model has its own styles: leave out --styles.")
    trainer(Run(**run), **({"styles": names} if names else {}), **design)
    click.echo(f"Wrote the {model} model to {click.format_filename(run['out'])}")


@click.command()
@click.argument("corpus", type=FOLDER)
@click.option("--split", default="test", show_default=True, help="The folder in each style.")
@click.option("--job", type=click.Choice(list(_EVALUATORS)), help="By default, all with weights.")
@click.option(
    "--pictures",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the VAE's Figure 5 and t-SNE plot.",
)
@force_option
@weights_option
@json_option
def evaluate(
    corpus: Path,
    split: str,
    job: str | None,
    pictures: Path | None,
    force: bool,
    weights: Path,
    as_json: bool,
) -> None:
    """Measure the models on the music in CORPUS/STYLE/SPLIT."""
    jobs = [name for name, (_, files) in _EVALUATORS.items() if files and any(weights.glob(files))]
    if not (corpus / "drums").is_dir():
        jobs = [name for name in jobs if name != "drums"]
    tables = {}
    for name in [job] if job else jobs or list(_EVALUATORS):
        module = f"stylebridge.engine.evaluation.{_EVALUATORS[name][0]}"
        found = load_with_extra(module, "evaluate")(corpus, split, weights)
        if isinstance(found, dict):
            tables[name] = found
            continue
        tables |= found.tables
        for file, picture in found.pictures.items() if pictures else ():
            write_whole(Path(str(pictures), file), picture, force)
    show(tables, as_json)


def load_with_extra(module: str, function: str) -> Callable[..., Any]:
    if not all(map(find_spec, _TRAIN_EXTRA)):
        raise missing_extra("train", "PyTorch")
    return getattr(import_module(module), function)
