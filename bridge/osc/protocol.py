"""The OSC protocol as one table: the server, the client, docs/osc.md and the device follow it."""

from dataclasses import replace

from stylebridge.bridge.osc import live_messages
from stylebridge.bridge.osc.fields import ID as ID
from stylebridge.bridge.osc.fields import INSTANCE, PITCH, VELOCITY, flag, reply, request, text
from stylebridge.bridge.osc.fields import MAX_DATAGRAM_BYTES as MAX_DATAGRAM_BYTES
from stylebridge.bridge.osc.fields import NO_ID as NO_ID
from stylebridge.bridge.osc.fields import PORT as PORT
from stylebridge.bridge.osc.fields import PREFIX as PREFIX
from stylebridge.bridge.osc.fields import REPLY_PREFIX as REPLY_PREFIX
from stylebridge.bridge.osc.live_messages import CONTROLLED as CONTROLLED
from stylebridge.bridge.osc.live_messages import MIDI_STATES as MIDI_STATES
from stylebridge.bridge.osc.shapes import Field
from stylebridge.engine.options import HOTTEST, MAKERS, MAX_SEED, MODELS, ROLES, TEMPERATURE

VERSION = 1
DEFAULT_PORT = 16850

TICKS_PER_BEAT = 960
MAX_NOTES = 100_000
MAX_BEATS = 16_384  # its ticks stay under 2**24, so they are exact even as float32
MAX_TICKS = MAX_BEATS * TICKS_PER_BEAT
MAX_ARGUMENTS = 250
CHUNK_ROWS = 48
CHUNK_VELOCITIES = 240
MAX_CHUNKS = 8192
MAX_HELD_CHUNKS = 32_768
SMALL_CHUNKS = 16  # a request of no more is let in however much the others hold
MAX_METRES = 16_384
MAX_OPEN_PER_CLIENT = 64
MAX_OPEN = 512
MESSAGES_PER_SECOND = 5000
EXPIRY_SECONDS = 15
RESEND_SECONDS = 0.25
WINDOW = 16  # unanswered chunks; a full window fits the smallest default socket buffer
MAX_CLASSES = 16
SHARE_PARTS = 1000

JOBS = ("transfer", "dynamics", "live")  # those with styles of their own
ALL_JOBS = tuple(dict.fromkeys((*JOBS, *MAKERS, "classify")))
ERRORS = {
    "bad_message": "The packet is not OSC, or its address, types or argument count are wrong",
    "bad_value": "A value is out of range, or is not a key, metre, role, model or blend",
    "bad_version": "The request names another version of this protocol",
    "unknown_style": "That job has no such style; the sentence lists those it has",
    "empty": "The clip has no notes",
    "drums": "The clip holds only drums, and the job or style is for pitched notes",
    "too_large": "The clip or message is past a limit",
    "incomplete": "`run` came before every chunk, or `fetch` before the result",
    "unknown_ticket": "The ticket expired or was closed, or the engine restarted: open another",
    "busy": "Too many requests are open: close some, or try again shortly",
    "too_fast": "Too many messages a second: send this one again shortly",
    "bad_weights": "A model file is missing or damaged",
    "internal": "A fault in the engine, which keeps serving",
}


_JOB = Field("job", "s", "`live` is dynamics by the live model, note by note", choices=JOBS)
_A_STYLE = "A name, or for a phrase style a blend: `bach:0.7,pop:0.3`"
_STYLE = Field("style", "s", _A_STYLE, high=200, caseless=True)
_AMOUNT = Field("amount", "f", "How much changes; 0 returns the input", high=1, default=1.0)
_TICKET = Field("ticket", "i", "Names one chunked request", high=1 << 24)
_INDEX = Field("index", "i", "The number of this chunk, from 0")
_CHUNKS = Field("chunks", "i", "How many chunks there are")
_VOICE = Field("voice", "i", "The part that the note is in; in a result, 0 is the melody", 0, 65535)
_START = Field("start", "i", "In ticks", high=MAX_TICKS)
_LENGTH = Field("length", "i", "In ticks", high=MAX_TICKS)
_NOTE_IN_TICKS = (PITCH, _START, _LENGTH, VELOCITY, _VOICE)


def _in_beats(field: Field) -> Field:
    about = field.about.replace("ticks", "beats")
    return replace(field, kind="f", about=about, high=MAX_BEATS)


_NOTE_IN_BEATS = (PITCH, _in_beats(_START), _in_beats(_LENGTH), VELOCITY)
_SPANS = (
    replace(_LENGTH, about="Of the clip, in ticks; by default, to the end of its last note"),
    Field("pickup", "i", "In ticks, before the first bar line", high=MAX_TICKS, default=0),
)
_TARGET_SPANS = tuple(
    replace(span, name=f"target_{span.name}", about=f"The target's {span.name}, in ticks")
    for span in _SPANS
)
_TARGET_METRE = Field("target_metre", "s", "The target's, if it is not the same", high=8)
_MODELS = "; ".join(f"for `{job}`: `{'`, `'.join(names)}`" for job, names in MODELS.items())
_CLIP_OPTIONS = (
    _AMOUNT,
    Field("seed", "i", "Another seed gives another take", high=MAX_SEED, default=0),
    Field("role", "s", "What the clip holds", choices=ROLES, default="auto"),
    Field("model", "s", _MODELS, high=20, default="auto"),
    Field("temperature", "f", "How bold a new or varied tune is", 0, HOTTEST, default=TEMPERATURE),
    Field("tempo", "f", "Quarter notes a minute", 1, 2000, default=120.0),
    Field("metre", "s", "Such as `3/4` or `7/8`", high=8, default="4/4"),
    Field("key", "s", "Such as `Eb`, `F#m` or `A minor`", high=20, default="auto"),
    flag("loop", "1 if the end leads back to the start", 0),
    flag("drums", "1 if the clip plays drums", 0),
    Field("protocol", "i", "The version that the client speaks", default=VERSION),
)
_SHORT_OPTIONS = (*_CLIP_OPTIONS, *map(_in_beats, _SPANS))

# fmt: off
REQUESTS = dict([
    request("hello", "hello", "Finds the engine."),
    request("styles", "styles", "Lists the styles of a job.", _JOB),
    request("transfer", "arrangement", "Rearranges a short clip.",
            _STYLE, options=_SHORT_OPTIONS, row=_NOTE_IN_BEATS),
    request("dynamics", "velocities", "Gives a short clip new velocities.",
            _STYLE, options=_SHORT_OPTIONS, row=_NOTE_IN_BEATS),
    request("generate", "arrangement", "Writes four new bars, in C major unless a key is given.",
            _STYLE, options=_SHORT_OPTIONS),
    request("vary", "arrangement", "Rewrites the `amount` of a short clip's tune.",
            options=_SHORT_OPTIONS, row=_NOTE_IN_BEATS),
    request("morph", "arrangement", "Goes the `amount` of the way from a short clip to another.",
            options=(*_SHORT_OPTIONS, _TARGET_METRE, *map(_in_beats, _TARGET_SPANS)),
            row=(*_NOTE_IN_BEATS, flag("target", "1 if the note is the target's"))),
    request("classify", "shares", "Names the phrase style of a short clip.",
            options=_SHORT_OPTIONS, row=_NOTE_IN_BEATS),
    request("open", "opened", "Starts a chunked request.",
            replace(_JOB, choices=ALL_JOBS),
            replace(_STYLE, about=f"{_STYLE.about}. `vary`, `morph` and `classify` ignore it"),
            replace(_CHUNKS, about="How many `notes`, `metres` and `target` chunks follow"),
            options=(*_CLIP_OPTIONS, *_SPANS, _TARGET_METRE, *_TARGET_SPANS)),
    request("notes", "ack", f"A chunk of up to {CHUNK_ROWS} notes.",
            _TICKET, _INDEX, row=_NOTE_IN_TICKS),
    request("target", "ack", "Like `notes`, of the clip that `morph` leads to.",
            _TICKET, _INDEX, row=_NOTE_IN_TICKS),
    request("metres", "ack", f"A chunk of up to {CHUNK_ROWS} changes of metre.",
            _TICKET, _INDEX,
            row=(Field("numerator", "i", "", 1, 255), Field("denominator", "i", "", 1, 64),
                 _START)),
    request("run", "result", "Starts the job. A repeat meanwhile gets `working`.", _TICKET,
            options=(Field("fetch", "i", "So many of the result's first chunks follow the reply",
                           high=WINDOW, default=0),)),
    request("fetch", "chunk", "Asks for a chunk of the result.", _TICKET, _INDEX),
    request("close", "closed", "Acknowledges the result, or cancels.", _TICKET),
]) | live_messages.REQUESTS

REPLIES = dict([
    reply("hello", "The same in every version of the protocol.",
          Field("protocol", "i", f"{VERSION}"), INSTANCE, text("release", "Such as `0.1.0`")),
    reply("styles", "One name to a row.", _JOB, row=(text("name"),)),
    reply("arrangement", f"Up to {CHUNK_ROWS} notes of a short clip's result.",
          _INDEX, _CHUNKS, row=(*_NOTE_IN_BEATS, _VOICE)),
    reply("velocities", f"Up to {CHUNK_VELOCITIES} velocities, in the request's order.",
          _INDEX, _CHUNKS, row=(VELOCITY,)),
    reply("shares", f"Up to {MAX_CLASSES} styles, the likeliest first.",
          row=(text("name"), Field("share", "f", high=1))),
    reply("opened", "Send the chunks now.", _TICKET),
    reply("ack", "This chunk has arrived.", _TICKET, _INDEX),
    reply("working", "The job is waiting or running.", _TICKET),
    reply("result", "The job is done. The rows name a new clip's voices, or the styles of "
          "`classify`.",
          _TICKET, _CHUNKS, Field("notes", "i", "How many notes or velocities they hold"),
          replace(_LENGTH, about="Of the clip, in ticks"), row=(text("name"),)),
    reply("chunk", f"Up to {CHUNK_ROWS} notes of a new clip, as in `notes`; or up to "
          f"{CHUNK_VELOCITIES} velocities, in the request's order; or the shares of `classify`, "
          f"out of {SHARE_PARTS:,}.",
          _TICKET, _INDEX, row=(Field("value", "i"),)),
    reply("closed", "The engine has forgotten the ticket.", _TICKET),
    reply("error", f"Can answer any request. The id is {NO_ID} if it could not be read.",
          text("code", "See the table of errors"), text("sentence", "What to do")),
]) | live_messages.REPLIES
# fmt: on
