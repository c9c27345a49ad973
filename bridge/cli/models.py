"""The commands that train and score the models. They need the `train` extra."""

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
from stylebridge.engine.models.vae.design import SIZES, VARIANTS
from stylebridge.engine.options import MAX_SEED
from stylebridge.engine.saving import write_whole

_TRAINERS = {
    "arranger": ("stylebridge.engine.training.arranger.recipe", "train_arranger"),
    "keyboard": ("stylebridge.engine.training.keyboard.recipe", "train_keyboard"),
    "live-harmony": ("stylebridge.engine.training.live_harmony.recipe", "train_live_harmony"),
    "melody": ("stylebridge.engine.training.melody", "train_finder"),
    "touch": ("stylebridge.engine.training.performance.recipe", "train_clip"),
    "live": ("stylebridge.engine.training.performance.recipe", "train_live"),
    "drums": ("stylebridge.engine.training.performance.recipe", "train_drums"),
    "vae": ("stylebridge.engine.training.vae.recipe", "train_vae"),
    "g2": ("stylebridge.engine.training.velocity_networks", "train_g2"),
    "cnn-lstm2": ("stylebridge.engine.training.velocity_networks", "train_cnn_lstm2"),
    "dense": ("stylebridge.engine.training.velocity_networks", "train_dense"),
}
_EVALUATORS = {  # the module, and the weights without which the job is left out of the default
    "transfer": ("stylebridge.engine.evaluation.transfer", "plan-read.onnx"),
    "harmony": ("stylebridge.engine.evaluation.harmony", "plan-read.onnx"),
    "comping": ("stylebridge.engine.evaluation.comping", "plan-read.onnx"),
    "melody": ("stylebridge.engine.evaluation.melody", "melody.onnx"),
    "live-harmony": ("stylebridge.engine.evaluation.live_harmony", "live-harmony.npz"),
    "dynamics": ("stylebridge.engine.evaluation.dynamics", "touch.onnx"),
    "perform": ("stylebridge.engine.evaluation.performance", "touch.onnx"),
    "drums": ("stylebridge.engine.evaluation.drums", "drums.onnx"),
    "invention": ("stylebridge.engine.evaluation.generation", "vae-write.onnx"),
    "vae": ("stylebridge.engine.evaluation.vae", "vae*.safetensors"),
    "velocity-networks": ("stylebridge.engine.evaluation.velocity_networks", "*-jazz.onnx"),
    "learning": ("stylebridge.engine.evaluation.learning", ""),  # it needs a base model of its own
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
def train(model: str, styles: str | None, **run: Any) -> None:
    """Train a model from CORPUS/STYLE/train and CORPUS/STYLE/valid."""
    design = {name: value for name in ("size", "variant", "fuse") if (value := run.pop(name))}
    if design and model != "vae":
        raise click.UsageError("--size, --variant and --fuse are for the VAE.")
    trainer = load_with_extra(*_TRAINERS[model])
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
    """Score the models on the music in CORPUS/STYLE/SPLIT."""
    jobs = [name for name, (_, files) in _EVALUATORS.items() if files and any(weights.glob(files))]
    if not (corpus / "drums").is_dir():
        jobs = [name for name in jobs if name != "drums"]
    tables = {}
    for name in [job] if job else jobs or list(_EVALUATORS):
        found = load_with_extra(_EVALUATORS[name][0], "evaluate")(corpus, split, weights)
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
