"""The way of MIDI through the device: a plain cord, or a delay during which the engine is asked.

Max's own objects do it all, since the script runs at low priority. Every byte waits in one queue,
and each starts a timer that lets the oldest out, so none is lost, added or overtaken. A note-on's
velocity waits as a slot of a table, which holds the played velocity until the engine answers.
"""

from stylebridge.bridge.osc import protocol
from stylebridge.max4live import boxes
from stylebridge.max4live.panel import DELAY_MS
from stylebridge.max4live.patch import Patch

ANSWER = protocol.REPLIES["velocity"].address
# What the script sets, as a box and its inlet.
SETTINGS = {
    "touch_on": ("switch_clock", 0),
    "touch_delay": ("timer", 1),
    "touch_port": ("note", 3),
}
_SLOTS = 1024
_FIRST_SLOT = 256  # in the queue, anything less is a byte
_ANSWERED = 128  # added to a velocity in the table
_LAST_ID = (1 << 24) - 1
_LONGEST_QUEUE = 32767


def _delay(patch: Patch) -> None:
    patch.row(midi_in="midiin")
    patch.row(way="gate 2 1", midi_out="midiout")
    patch.join("midi_in", "way", inlet=1)

    # From right to left: hold the byte, let a note-on put its slot there instead, then queue it.
    patch.row("way", outlet=1, each_byte="t b i i", entry="int", enqueue="t i i")
    patch.join("each_byte", "entry", outlet=2, inlet=1)
    patch.row("enqueue", timer=f"pipe {DELAY_MS}", due="t b", waiting=f"zl {_LONGEST_QUEUE} queue")
    patch.join("enqueue", "waiting", outlet=1)
    patch.row("waiting", is_byte=f"split 0 {_FIRST_SLOT - 1}")
    patch.join("is_byte", "midi_out")
    patch.row(
        "is_byte",
        outlet=1,
        slot=f"- {_FIRST_SLOT}",
        velocities=f"table @size {_SLOTS} @range {2 * _ANSWERED} @embed 0",
        velocity=f"% {_ANSWERED}",
    )
    patch.join("velocity", "midi_out")
    patch.row("velocities", answered=f"> {_ANSWERED}", news="change -1")
    patch.tell("news", "answered")


def _ask(patch: Patch) -> None:
    """`note` holds pitch, velocity, id and reply port. A release has velocity 0."""
    patch.row("each_byte", outlet=1, parser="midiparse", each_note="t l b", note="pack 0 0 0 0")
    patch.row("each_note", outlet=1, note_id=f"counter 1 {_LAST_ID}")
    patch.join("note_id", "note", inlet=2)
    address = protocol.REQUESTS["live/note"].address
    patch.row("note", store_first="t l l", question=boxes.message(f"{address} $3 $4 $1 $2"))
    patch.join("question", "sender")
    patch.row(
        "store_first",
        outlet=1,
        strike="if $i2 > 0 && $i4 > 0 then $i3 $i2",
        played=f"vexpr $i1 % {_SLOTS}",
        played_slot="unpack 0 0",
        marked_slot=f"+ {_FIRST_SLOT}",
    )
    patch.join("played", "velocities")
    patch.join("marked_slot", "entry", inlet=1)


def _listen(patch: Patch, outlet: int) -> None:
    """An answer so late that its slot has passed to another note is dropped."""
    recent = f"$i1 > 0 && $i1 <= $i3 && $i1 + {_SLOTS} > $i3"
    patch.row(
        "sort_packets",
        outlet=outlet,
        sound_answer=f"if {recent} && $i2 > 0 && $i2 < 128 then $i1 $i2",
        answer="unpack 0 0",
        answer_slot=f"% {_SLOTS}",
        styled="pack 0 0",
    )
    patch.join("note_id", "sound_answer", inlet=2)
    patch.row("answer", outlet=1, marked_velocity=f"+ {_ANSWERED}")
    patch.join("marked_velocity", "styled", inlet=1)
    patch.join("styled", "velocities")


def _switch(patch: Patch) -> None:
    """The first pipe moves the change to MIDI's thread, between two messages. The queue is emptied
    first, and also when Live turns the device off, so that no note-on outlives its release."""
    patch.row(switch_clock="pipe 0", empty_first="t i b", way_number="+ 1")
    patch.join("way_number", "way")
    patch.row("empty_first", outlet=1, empty=boxes.message("flush"))
    patch.join("empty", "timer")
    patch.row("loaded", outlet=1, turned_off="sel 0")
    patch.join("turned_off", "empty")


def wire(patch: Patch, answer_outlet: int) -> None:
    _delay(patch)
    _ask(patch)
    _listen(patch, answer_outlet)
    _switch(patch)
