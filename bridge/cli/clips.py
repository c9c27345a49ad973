"""What `plot` shares with the commands that make music."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stylebridge.bridge.cli.options import FILE as FILE
from stylebridge.bridge.cli.options import Option, table_option
from stylebridge.bridge.cli.options import engine_options as engine_options
from stylebridge.bridge.cli.options import inputs_argument as inputs_argument
from stylebridge.engine.options import OPTIONS, Options

if TYPE_CHECKING:
    from stylebridge.engine.music.clip import Clip

seed_option = table_option(OPTIONS["seed"])


def amount_option(default: float, about: str) -> Option:
    return table_option(replace(OPTIONS["amount"], default=default, about=about.rstrip(".")))


def read_take(options: dict[str, Any]) -> Options:
    return Options(**{name: options[name] for name in ("amount", "seed") if name in options})


def read_clip(path: Path, _: dict[str, Any], drums: bool = False) -> "tuple[None, Clip]":
    from stylebridge.engine.midi import file
    from stylebridge.engine.music.tracks import drum_part, pitched_part

    clip = file.read_clip(path)
    clip = drum_part(clip) if drums else clip if clip.drums else pitched_part(clip)
    clip.check(drums)
    return None, clip
