"""The input and output ports: virtual, or existing ones that are attached whenever they are there.

They use RtMidi's raw bytes, since mido's ports drop active sensing and all that they cannot parse.
"""

import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from stylebridge.bridge.midi.messages import Bytes
from stylebridge.bridge.midi.state import PortState, Wiring
from stylebridge.engine.errors import StylebridgeError

CLIENT = "Stylebridge"
INPUT_NAME, OUTPUT_NAME = "Stylebridge In", "Stylebridge Out"
APIS = ("MACOSX_CORE", "WINDOWS_MM", "LINUX_ALSA", "UNIX_JACK")
_OURS = re.compile(rf"{CLIENT}(-\d+)?:")  # how ALSA and JACK list an engine's own ports
_NO_VIRTUAL_PORTS = (
    "Windows has no virtual MIDI ports. Install loopMIDI and add two ports there, "
    f"'{INPUT_NAME}' and '{OUTPUT_NAME}'; they attach by themselves. If Windows 11 does not "
    "list them, restart Windows MIDI Service while loopMIDI runs. OSC works without them."
)


def open_clients(api: str | None, name: str = CLIENT) -> tuple[Any, Any]:
    """RtMidi's input and output, on the first MIDI system that answers."""
    try:
        import rtmidi
    except ImportError as error:  # on Linux its wheel needs the system's ALSA library
        raise StylebridgeError(
            "no_midi", f"MIDI cannot load ({error}). Install that library; OSC works without it."
        ) from error
    for candidate in [api] if api else APIS:
        number = getattr(rtmidi, f"API_{candidate}")
        if number in rtmidi.get_compiled_api():
            with suppress(rtmidi.RtMidiError):
                clients = rtmidi.MidiIn(number, name), rtmidi.MidiOut(number, name)
                clients[0].ignore_types(sysex=False, timing=False, active_sense=False)
                return clients
    system = f"The MIDI system {api} does not answer" if api else "No MIDI system answers"
    raise StylebridgeError("no_midi", f"{system}, so there are no ports. OSC works without it.")


def close_clients(midi_in: Any, midi_out: Any) -> None:
    """Leave politely: a JACK client that just vanishes stalls its server for seconds."""
    midi_in.cancel_callback()
    time.sleep(0.02)  # closing holds the GIL, for which a last callback may be waiting
    for client in (midi_in, midi_out):
        client.close_port()
        client.delete()


def best_match(wanted: str, names: list[str]) -> int | None:
    """The place of the shortest name with this in it: "Bus 1" means that bus, not "Bus 10"."""
    places = [at for at, name in enumerate(names) if name and wanted.casefold() in name.casefold()]
    return min(places, key=lambda at: len(names[at]), default=None)


class _Port:
    def __init__(self, client: Any, virtual_name: str, wanted: str | None) -> None:
        self.client, self.wanted = client, wanted
        self.name = ""  # while it is not open
        self._virtual_name, self._number = virtual_name, 0

    def is_lost(self) -> bool:
        if not (self.name and self.wanted):
            return False
        # Notes wait while ports are listed, so look first where this one last was.
        listed = self._number < self.client.get_port_count()
        if listed and self.client.get_port_name(self._number) == self.name:
            return False
        names = [_unnumbered(name) for name in self.client.get_ports()]
        if _unnumbered(self.name) not in names:
            return True
        self._number = names.index(_unnumbered(self.name))
        return False

    def open(self) -> None:
        if self.wanted is None:
            try:
                self.client.open_virtual_port(self._virtual_name)
                self.name = self._virtual_name
                return
            except NotImplementedError:
                self.wanted = self._virtual_name  # a loopMIDI port can take its place
        names = ["" if _OURS.match(name or "") else name for name in self.client.get_ports()]
        if (number := best_match(self.wanted, names)) is not None:
            self.client.open_port(number, self._virtual_name)
            self._number, self.name = number, names[number]

    def close(self) -> None:
        self.name = ""
        self.client.close_port()


class Ports:
    """Call `tend` a few times a second."""

    def __init__(self, wiring: Wiring, clients: tuple[Any, Any]) -> None:
        self._wiring = wiring
        self._input = _Port(clients[0], INPUT_NAME, wiring.input)
        self._output = _Port(clients[1], OUTPUT_NAME, wiring.output)

    def send(self, message: Bytes) -> None:
        if self._output.name:
            with suppress(Exception):  # unplugged just now, or bytes that are no MIDI message
                self._output.client.send_message(message)

    def tend(self, receive: Callable[[Bytes], None], release: Callable[[], None]) -> PortState:
        """Follow ports that come and go. Notes held on one that goes are released."""
        try:
            for port in (self._output, self._input):
                if port.is_lost():
                    release()
                    port.close()
                if not port.name:
                    if port is self._input:
                        port.client.set_callback(lambda event, _: receive(event[0]))
                    port.open()
        except Exception as error:  # such as a port that another program holds, on Windows
            return self._state("waiting", f"A MIDI port did not open: {error}")
        return self._describe()

    def close(self) -> None:
        self._output.name = ""
        close_clients(self._input.client, self._output.client)

    def _describe(self) -> PortState:
        for port, named in ((self._input, self._wiring.input), (self._output, self._wiring.output)):
            if port.name:
                continue
            if named is None:
                return self._state("unavailable", _NO_VIRTUAL_PORTS)
            others = [name for name in port.client.get_ports() if name and not _OURS.match(name)]
            there = f"There are: {', '.join(others)}." if others else "There are none now."
            return self._state("waiting", f"Waiting for a MIDI port named like {named!r}. {there}")
        return self._state("open", f"Live play: {self._input.name} to {self._output.name}.")

    def _state(self, midi: str, sentence: str) -> PortState:
        return PortState(midi, sentence, self._input.name, self._output.name)


def _unnumbered(name: str | None) -> str:
    """Windows ends a port's name with its place in the list, which shifts as others come and go."""
    return re.sub(r" \d+$", "", name or "") if sys.platform == "win32" else name or ""
