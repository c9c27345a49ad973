"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from stylebridge.bridge.midi.ports import APIS
from stylebridge.bridge.osc.shapes import Field
from stylebridge.engine.errors import StylebridgeError
from stylebridge.weights import SHIPPED

if TYPE_CHECKING:
    from stylebridge.bridge.jobs import LocalEngine
    from stylebridge.bridge.osc.client import Client

Command = Callable[..., None]
Option = Callable[[Command], Command]
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


class Number(click.ParamType[Any]):
    """A number held to the range that the protocol gives it. Click's own ranges admit NaN."""

    def __init__(self, field: Field) -> None:
        self.name = "integer" if field.kind == "i" else "number"
        self._field = field

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._field.read(click.FLOAT.convert(value, param, ctx))
        except StylebridgeError as error:
            self.fail(error.sentence, param, ctx)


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
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, not a table.")
engine_option = click.option(
    "--engine",
    "port",
    type=click.IntRange(1, 65535),
    metavar="PORT",
    help="Send the job to the running engine on this port.",
)


def open_engine(port: int | None, weights: Path) -> "LocalEngine | Client":
    if port is None:
        from stylebridge.bridge.jobs import LocalEngine

        return LocalEngine(weights)
    if weights != SHIPPED:
        raise click.UsageError("A running engine has its own weights: give --weights to `serve`.")
    from stylebridge.bridge.osc.client import Client

    return click.get_current_context().with_resource(Client(port))
