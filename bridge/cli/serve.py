"""The resident engine."""

import errno
import os
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from stylebridge.bridge.cli.options import Number, midi_api_option, style_option, weights_option
from stylebridge.bridge.midi.state import AUTO, HARMONIES, NO_CC, OFF, Settings, Wiring
from stylebridge.bridge.osc.protocol import CONTROLLED, DEFAULT_PORT, REQUESTS
from stylebridge.bridge.signals import on_quit
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.performance.styles import style_number

_NUMBERS = {option.name: Number(option) for option in REQUESTS["live/set"].options}


def _cc_options(command: Callable[..., None]) -> Callable[..., None]:
    for name in reversed(CONTROLLED):
        command = click.option(
            f"--cc-{name}",
            type=_NUMBERS[f"cc_{name}"],
            default=NO_CC,
            metavar="CC",
            help=f"The MIDI CC for live {name}.",
        )(command)
    return command


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    default=DEFAULT_PORT,
    help=f"The UDP port for OSC: {DEFAULT_PORT} by default, or 0 for any free one.",
)
@click.option("--host", default="127.0.0.1", help="Listen here, not on this computer alone.")
@style_option("--live-style", "style", default=Settings.style, show_default=True)
@click.option("--live-amount", "amount", type=_NUMBERS["amount"], default=1.0, help="0 to 1.")
@click.option(
    "--harmony",
    type=click.Choice(HARMONIES, case_sensitive=False),
    default=OFF,
    help="Add three voices beneath each note that is played.",
)
@click.option(
    "--capture",
    metavar="STYLE",
    type=str.lower,
    default=OFF,
    help="Arrange each phrase that is played in this style, and play it back.",
)
@click.option(
    "--key", default=AUTO, help="For both, such as 'D dorian'. By default it is followed."
)
@click.option(
    "--split",
    type=_NUMBERS["split"],
    default=0,
    metavar="NOTE",
    help="Keys below this one choose the harmony's chord. Middle C is 60.",
)
@click.option("--channels", is_flag=True, help="Give each added voice a channel of its own.")
@click.option("--bars", type=_NUMBERS["bars"], default=4, help="To capture: 4 by default.")
@click.option("--metre", default="4/4", help="Of the bars that MIDI clock counts: 4/4 by default.")
@click.option("--midi-in", metavar="NAME", help="Attach to the input with this in its name.")
@click.option("--midi-out", metavar="NAME", help="Attach to the output with this in its name.")
@midi_api_option
@click.option("--mpe", is_flag=True, help="Take all 16 channels as one MPE player.")
@_cc_options
@click.option("--no-midi", is_flag=True, help="Serve OSC alone.")
@weights_option
@click.option(
    "--log",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to this file, not the terminal. The last 1 MB is kept.",
)
def serve(log: Path | None, **options: Any) -> None:
    """Run the engine: OSC, and live play from Stylebridge In to Stylebridge Out."""
    from stylebridge.bridge.console import open_console

    with open_console(log) as say:
        _serve(say, **options)


def _serve(
    say: Callable[[str], None],
    host: str,
    port: int,
    weights: Path,
    no_midi: bool,
    mpe: bool,
    **live: Any,
) -> None:
    from stylebridge.bridge.midi.link import LiveLink
    from stylebridge.bridge.process_tuning import return_freed_memory, stay_responsive

    return_freed_memory()
    wiring = Wiring(live.pop("midi_api"), live.pop("midi_in"), live.pop("midi_out"))
    live["channels"] = int(live["channels"])
    link = LiveLink(Settings(**live, lower_zone=15 if mpe else 0))
    link.settings.check()
    listener = _listen(host, port)

    def leave() -> None:
        on_quit(lambda: None)
        link.stop()
        os._exit(0)  # without waiting for a job that nobody will collect

    try:
        on_quit(sys.exit)
        if not no_midi:
            # First, so that both processes load at once.
            link.start(weights, wiring, listener.getsockname())
        from stylebridge.bridge.osc.live_handlers import check_capture
        from stylebridge.bridge.osc.server import Server
        from stylebridge.engine.jobs import Engine

        engine = Engine(weights)
        style_number(link.settings.style, engine.styles("live"))
        check_capture(link.settings.capture, engine)
        engine.warm()
        server = Server(listener, engine, link)
        stay_responsive(gil_seconds=0.001)
        say("Ready: OSC on {}:{}. Ctrl+C quits.".format(*listener.getsockname()))
        server.serve()
    except SystemExit:
        leave()
    finally:
        link.stop()


def _listen(host: str, port: int) -> socket.socket:
    listener = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    # Room for several clients' chunks while a job holds the GIL. The system may grant less.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        advice = (
            "Is an engine running already? Use that one, or choose another --port. "
            "`stylebridge doctor` says who has it."
            if error.errno == errno.EADDRINUSE
            else "Choose another --host or --port."
        )
        raise StylebridgeError(
            "bad_port", f"Cannot listen on {host}:{port}: {error.strerror}. {advice}"
        ) from error
    return listener
