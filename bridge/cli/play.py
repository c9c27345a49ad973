"""Hearing a file."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from stylebridge.bridge.cli.options import midi_api_option
from stylebridge.bridge.signals import on_quit
from stylebridge.engine.errors import StylebridgeError

if TYPE_CHECKING:
    from stylebridge.engine.music.clip import Clip

midi_out_option = click.option(
    "--midi-out",
    metavar="NAME",
    help="Play on the output with this in its name. By default, on Stylebridge Out.",
)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@midi_out_option
@midi_api_option
def play(file: Path, midi_out: str | None, midi_api: str | None) -> None:
    """Send a MIDI file to a port. Ctrl+C stops it."""
    from stylebridge.engine.midi.file import read_clip

    try:
        clip = read_clip(file)
        if not len(clip.notes):
            raise StylebridgeError("empty", "It has no notes.")
    except StylebridgeError as error:
        raise StylebridgeError(error.code, f"{click.format_filename(file)}: {error}") from error
    for repair in clip.repairs:
        click.echo(repair, err=True)
    play_clip(clip, midi_out, midi_api)


def play_clip(clip: "Clip", midi_out: str | None = None, midi_api: str | None = None) -> None:
    """Returns at its end. A signal to quit releases its notes first, and ends the command."""
    from stylebridge.bridge.midi.file_playback import open_output, send_in_time, timed_messages

    def stop() -> None:
        on_quit(lambda: None)
        raise click.Abort

    messages = timed_messages(clip)
    on_quit(stop)
    with open_output(midi_out, midi_api, lambda text: click.echo(text, err=True)) as send:
        send_in_time(messages, send)
