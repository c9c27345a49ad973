"""The commands that put MIDI files into a style."""

from pathlib import Path
from typing import Any

import click

from stylebridge.bridge.cli import clips
from stylebridge.bridge.cli.files import convert_each
from stylebridge.bridge.cli.options import Option, open_engine, style_option
from stylebridge.engine.models.performance.drums.styles import is_drums
from stylebridge.engine.options import MODELS


def _restyling_options(job: str) -> Option:
    return clips.together(
        clips.inputs_argument,
        style_option("--to", "style", required=True, help="A style: see `stylebridge styles`."),
        clips.out_option,
        clips.amount_option(1.0, "How much changes, from 0 (the input) to 1."),
        click.option(
            "--model", type=click.Choice(MODELS[job]), default=MODELS[job][0], show_default=True
        ),
        clips.engine_options,
    )


@click.command()
@_restyling_options("transfer")
@clips.together(clips.seed_option, clips.reading_options, clips.loop_option)
def transfer(
    inputs: tuple[Path, ...], out: str, port: int | None, weights: Path, **options: Any
) -> None:
    """Rearrange clips in a style, or a blend of styles.

    The arranger keeps your tune; the VAE reimagines it.

    \b
    stylebridge transfer tune.mid --to bach -o chorale.mid
    stylebridge transfer *.mid --to bach:0.7,pop:0.3 -o takes
    """
    take, engine = clips.read_take(options), open_engine(port, weights)

    def convert(path: Path) -> bytes:
        song, clip = clips.read_clip(path, options)
        result = engine.transfer(clip, take)
        return song.with_arrangement(result) if take.amount else path.read_bytes()

    convert_each(inputs, out, convert)


@click.command()
@_restyling_options("dynamics")
@click.option("--live", is_flag=True, help="Use the live model, note by note.")
def dynamics(
    inputs: tuple[Path, ...], out: str, port: int | None, weights: Path, **options: Any
) -> None:
    """Give clips a pianist's or a drummer's touch. Only velocities change.

    \b
    stylebridge dynamics keys.mid --to jazz -o played.mid
    stylebridge dynamics beat.mid --to drums-funk -o played.mid
    """
    take, engine = clips.read_take(options), open_engine(port, weights)

    def convert(path: Path) -> bytes:
        song, clip = clips.read_clip(path, options, is_drums(take.style))
        velocities = engine.dynamics(clip, take.style, take.amount, options["live"], take.model)
        return song.with_velocities(velocities) if take.amount else path.read_bytes()

    convert_each(inputs, out, convert)
