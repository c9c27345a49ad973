"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from stylebridge.bridge.midi.ports import APIS
from stylebridge.bridge.osc.shapes import Field
from stylebridge.engine import options as table
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import Engine, Runner
from stylebridge.weights import SHIPPED

Command = Callable[..., None]
Option = Callable[[Command], Command]
FILE = click.Path(readable=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


class Number(click.ParamType[Any]):
    """A number held to the range that its table gives it. Click's own ranges admit NaN."""

    def __init__(self, entry: Field | table.Option) -> None:
        self.name = "integer" if entry.kind in ("i", int) else "number"
        self._entry = entry

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._entry.read(click.FLOAT.convert(value, param, ctx))
        except StylebridgeError as error:
            self.fail(str(error), param, ctx)


def together(*options: Option) -> Option:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def table_option(entry: table.Option) -> Option:
    """An option of the jobs, as `OPTIONS` or a job's `options` has it."""
    flag, about = f"--{entry.name.replace('_', '-')}", entry.about.replace("`", "") + "."
    if entry.kind is bool:
        return click.option(flag, is_flag=True, help=about)
    settings: dict[str, Any] = {"metavar": entry.metavar, "multiple": entry.repeats}
    if entry.kind is not str:
        settings["type"] = Number(entry)
    elif entry.choices:
        settings["type"] = click.Choice(entry.choices)
    if entry.default not in (None, "", (), "auto", 0):
        settings |= {"default": entry.default, "show_default": True}
    return click.option(flag, help=about, **settings)


def style_option(*names: str, **settings: Any) -> Option:
    return click.option(*names, type=str.lower, metavar="STYLE", **settings)


def _midi_api(_: click.Context, __: click.Parameter, part: str | None) -> str | None:
    if part is None:
        return None
    matches = [api for api in APIS if part.upper() in api]
    if len(matches) != 1:
        raise click.BadParameter(f"{part!r} is not one of core, windows, alsa and jack.")
    return matches[0]


weights_option = click.option(
    "--weights", type=FOLDER, default=SHIPPED, help="A folder of models to use instead of ours."
)
midi_api_option = click.option(
    "--midi-api",
    metavar="core|windows|alsa|jack",
    callback=_midi_api,
    help="The MIDI system. By default, the first that answers.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
engine_option = click.option(
    "--engine",
    "port",
    type=click.IntRange(1, 65535),
    metavar="PORT",
    help="Send the job to the running engine on this port.",
)
engine_options = together(engine_option, weights_option)
inputs_argument = click.argument("inputs", metavar="IN...", nargs=-1, required=True, type=FILE)
force_option = click.option("--force", is_flag=True, help="Replace a file that has other contents.")


def open_engine(port: int | None, weights: Path) -> Runner:
    if port is None:
        return Engine(weights)
    if weights != SHIPPED:
        raise click.UsageError("A running engine has its own weights: give --weights to `serve`.")
    from stylebridge.bridge.osc.client import Client

    return click.get_current_context().with_resource(Client(port))
