"""The protocol's messages about live play."""

from dataclasses import replace

from stylebridge.bridge.midi.state import HARMONIES
from stylebridge.bridge.osc.fields import INSTANCE, PITCH, VELOCITY, flag, reply, request, text
from stylebridge.bridge.osc.shapes import Field
from stylebridge.engine.options import MAX_SEED

MIDI_STATES = ("open", "waiting", "feedback", "unavailable", "off")
# What a MIDI CC can be assigned to.
CONTROLLED = ("style", "bank", "amount", "bypass", "panic", "harmony", "capture", "take")

_STYLE = Field("style", "s", "One of the `live` styles", high=200, caseless=True)
_AMOUNT = Field("amount", "f", "How much changes; 0 returns the input", high=1)
_BYPASS = flag("bypass", "1 passes live notes through unstyled")
_ARRANGING = (
    Field("harmony", "s", "The style of three voices beneath the line", choices=HARMONIES),
    Field("key", "s", "For harmony and capture, such as `D dorian`; `auto` follows it", high=40),
    Field("split", "i", "Keys below this one choose the harmony's chord; 0 for none", high=127),
    flag("channels", "1 gives each added voice a channel, counting up from the played one"),
    Field("capture", "s", "The phrase style or blend for capture, or `off`", 0, 200, caseless=True),
    Field("bars", "i", "How many bars capture listens for", 1, 64),
    Field("metre", "s", "Of the bars that MIDI clock counts, such as `3/4`", high=8),
    Field("seed", "i", "Another seed gives capture another take", high=MAX_SEED),
)
SETTINGS = (_STYLE, _AMOUNT, _BYPASS, *_ARRANGING)
BUTTONS = ("panic", "take")
_TIMED = Field(
    "of",
    "s",
    "Played notes; the last of harmony's voices for each; or capture's notes against the clock",
    choices=("notes", "voices", "playback"),
)
_LIVE_OPTIONS = (
    *SETTINGS,
    *(Field(f"cc_{name}", "i", f"The CC for {name}; -1 for none", -1, 119) for name in CONTROLLED),
)

# fmt: off
REQUESTS = dict([
    request("status", "status", "Reports on the engine and live play."),
    request("live/set", "status", "Changes what it names.", options=_LIVE_OPTIONS),
    request("live/settings", "settings", "Reports the settings that `status` does not."),
    request("live/panic", "status", "Releases held notes and pedals on every channel."),
    request("live/timing", "timing", "Reports on the notes since it was last asked.",
            options=(_TIMED,)),
    request("live/note", "velocity", "Plays a note to the live model, not to the ports.",
            PITCH, replace(VELOCITY, about="0 releases the note", low=0),
            options=(Field("beat", "f", "Beats since a bar line, if known", high=1 << 24),)),
])

REPLIES = dict([
    reply("status", "Also the reply to a change of live play, once it has taken effect.",
          INSTANCE, Field("requests", "i", "How many are open"),
          Field("midi", "s", "The state of the ports", choices=MIDI_STATES),
          flag("arriving", "1 if a note reached the input port in the last two seconds"),
          Field("notes", "i", "Notes that have reached the input port"),
          _STYLE, _AMOUNT, _BYPASS,
          text("input", "The port's name"), text("output", "The port's name"),
          text("sentence", "The state of the ports in words, and what to do")),
    reply("settings", "Of harmony and capture.", *_ARRANGING),
    reply("velocity", "The styled velocity.", replace(VELOCITY, about="0 for a release", low=0)),
    reply("timing", "Time in the engine, from a note-on's arrival to its sending.",
          Field("notes", "i", "How many were timed; only the last 10,000 are kept"),
          Field("median", "f", "In milliseconds"), Field("p99", "f", "In milliseconds")),
])
# fmt: on
