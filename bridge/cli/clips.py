"""What the commands that make music share: their options, and how they read a file."""

from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from stylebridge.bridge.cli.options import Command, Number, Option, engine_option, weights_option
from stylebridge.bridge.osc.protocol import REQUESTS, TICKS_PER_BEAT
from stylebridge.bridge.osc.shapes import as_sent
from stylebridge.engine.music.key import Key
from stylebridge.engine.options import ROLES, TEMPERATURE, Options

if TYPE_CHECKING:
    from stylebridge.engine.midi.file import Song
    from stylebridge.engine.music.clip import Clip

NUMBERS = {option.name: Number(option) for option in REQUESTS["transfer"].options}
FILE = click.Path(readable=False, path_type=Path)


def together(*options: Option) -> Option:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def _key(_: click.Context, __: click.Parameter, name: str | None) -> Key | None:
    return None if name in (None, "auto") else Key.parse(str(name))


inputs_argument = click.argument("inputs", metavar="IN...", nargs=-1, required=True, type=FILE)
out_option = click.option(
    "-o", "--out", required=True, metavar="OUT", help="A file; for several, a folder."
)
engine_options = together(engine_option, weights_option)
seed_option = click.option(
    "--seed", type=NUMBERS["seed"], default=0, help="Another seed gives another take."
)
key_option = click.option("--key", callback=_key, help="Such as Eb, F#m or 'A minor'.")
loop_option = click.option("--loop", is_flag=True, help="Make the end lead back to the start.")
temperature_option = click.option(
    "--temperature",
    type=NUMBERS["temperature"],
    default=TEMPERATURE,
    show_default=True,
    help="How bold new tunes are, from 0 to 2.",
)
reading_options = together(
    key_option,
    click.option("--role", type=click.Choice(ROLES), default="auto", help="What the clip holds."),
    click.option("--pickup", type=NUMBERS["pickup"], default=0, help="Beats before the first bar."),
)


def amount_option(default: float, about: str) -> Option:
    return click.option(
        "--amount", type=NUMBERS["amount"], default=default, show_default=True, help=about
    )


def read_take(options: dict[str, Any]) -> Options:
    """Numbers are cut to what OSC carries, so that `--engine` changes nothing."""
    given = {field.name: options[field.name] for field in fields(Options) if field.name in options}
    given |= {name: as_sent(value) for name, value in given.items() if isinstance(value, float)}
    return replace(Options(""), **given)


def read_clip(path: Path, options: dict[str, Any], drums: bool = False) -> "tuple[Song, Clip]":
    """The file, and as much of its clip as OSC carries."""
    from stylebridge.engine.midi.file import read_song

    song = read_song(path).drums() if drums else read_song(path)
    song.clip.check(drums)
    return song, replace(
        song.clip,
        tempo=as_sent(song.clip.tempo),
        voice_names=(),
        key=options.get("key"),
        pickup=round(options.get("pickup", 0) * TICKS_PER_BEAT),
        loop=options.get("loop", False),
    )
