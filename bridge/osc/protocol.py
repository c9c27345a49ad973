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
from stylebridge.bridge.osc.shapes import Field, Message
from stylebridge.engine.jobs import JOBS as _JOB_TABLE
from stylebridge.engine.jobs import MAX_CLASSES as MAX_CLASSES
from stylebridge.engine.jobs import SHARE_PARTS as SHARE_PARTS
from stylebridge.engine.jobs import STYLE_LISTS, Job
from stylebridge.engine.options import OPTIONS, Option

VERSION = 1
DEFAULT_PORT = 16850

TICKS_PER_BEAT = 960
MAX_NOTES = 100_000
MAX_BEATS = 16_384  # its ticks stay under 2**24, so they are exact even as float32
MAX_TICKS = MAX_BEATS * TICKS_PER_BEAT
MAX_ARGUMENTS = 250
CHUNK_ROWS = 48
CHUNK_VELOCITIES = 240
CHUNK_TEXT_BYTES = 1000
EARLY_TICKS = 480  # a note may start so far before 0, as a played first note does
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

JOBS = STYLE_LISTS
ALL_JOBS = tuple(dict.fromkeys((*STYLE_LISTS, *_JOB_TABLE)))
ERRORS = {
    "bad_message": "The packet is not OSC, or its address, types or argument count are wrong",
    "bad_value": "A value is out of range, or is not a key, metre, role, model or blend",
    "bad_version": "The request names another version of this protocol",
    "unknown_style": "That job has no such style; the message lists those it has",
    "empty": "The clip has no notes",
    "drums": "The clip holds only drums, and the job or style is for pitched notes",
    "no_drums": "A drum style found no drums among several tracks",
    "too_large": "The clip or message is past a limit",
    "incomplete": "`run` came before every chunk, or `fetch` before the result",
    "unknown_ticket": "The ticket expired or was closed, or the engine restarted: open another",
    "busy": "Too many requests are open: close some, or try again shortly",
    "too_fast": "Too many messages a second: send this one again shortly",
    "bad_weights": "A model file is missing or damaged",
    "internal": "A fault in the engine, which keeps serving",
}


_JOB = Field("job", "s", "`live` is dynamics by the live model, note by note", choices=JOBS)
_STYLE = Field("style", "s", OPTIONS["style"].about, high=200, caseless=True)
_TICKET = Field("ticket", "i", "Names one chunked request", high=1 << 24)
_INDEX = Field("index", "i", "The number of this chunk, from 0")
_CHUNKS = Field("chunks", "i", "How many chunks there are")
_VOICE = Field("voice", "i", "The part that the note is in; in a result, 0 is the melody", 0, 65535)
_ITS_VOICE = replace(_VOICE, about="As in `notes`")
_START = Field("start", "i", "In ticks", high=MAX_TICKS)
_NOTE_START = replace(_START, about="In ticks; a start before 0 counts as 0", low=-EARLY_TICKS)
_LENGTH = Field("length", "i", "In ticks", high=MAX_TICKS)
_FILE_TRACK = Field("track", "i", "The file's track, from 0", high=32767)
_PROGRAM = Field("program", "i", "General MIDI's, from 0; -1 if unknown", -1, 127)
_TEXT = Field("text", "s", high=200)


def _in_beats(field: Field) -> Field:
    about = field.about.replace("ticks", "beats")
    return replace(
        field, kind="f", about=about, low=field.low / TICKS_PER_BEAT or 0, high=MAX_BEATS
    )


def _field(option: Option) -> Field:
    about, default = option.about, option.default
    if option.kind is bool:
        return flag(option.name, about, int(default))
    kind = {int: "i", float: "f", str: "s"}[option.kind]
    return Field(
        *(option.name, kind, about, option.low, option.high, option.choices),
        default=None if default in ("", ()) else default,
        takes_numbers=option.takes_numbers,
        repeats=option.repeats,
    )


_NOTE_IN_TICKS = (PITCH, _NOTE_START, _LENGTH, VELOCITY, _VOICE)
_NOTE_IN_BEATS = (PITCH, _in_beats(_NOTE_START), _in_beats(_LENGTH), VELOCITY)
_SPANS = (
    replace(_LENGTH, about="Of the clip, in ticks; by default, to the end of its last note"),
    Field("pickup", "i", "In ticks, before the first bar line", high=MAX_TICKS, default=0),
)
_TARGET_SPANS = tuple(
    replace(span, name=f"target_{span.name}", about=f"The target's {span.name}, in ticks")
    for span in _SPANS
)
_TARGET_METRE = Field("target_metre", "s", "The target's, if it is not the same", high=8)
_TARGET_FROM = Field("target_from", "i", "Chunks from this index on, of any kind, are the target's")
_OFFERED = {name for job in _JOB_TABLE.values() for name in job.options} - {"style"}
_OFFERED.add("same_tracks")  # which the other interfaces always set
JOB_OPTIONS = tuple(_field(o) for o in OPTIONS.values() if o.name in _OFFERED and not o.of_clip)
CLIP_OPTIONS = (
    *JOB_OPTIONS,
    replace(_field(OPTIONS["tempo"]), default=120.0),
    replace(_field(OPTIONS["metre"]), default="4/4"),
    *(_field(OPTIONS[name]) for name in ("key", "loop")),
    flag("drums", "1 if the clip plays drums", 0),
    Field("protocol", "i", "The version that the client speaks", default=VERSION),
)
_EXTRAS = (
    flag("summary", "1 has a `summary` reply follow the result", 0),
    Field("details", "i", "So many `details` replies, at most, follow it", high=WINDOW, default=0),
)
_SHORT_OPTIONS = (*CLIP_OPTIONS, *map(_in_beats, _SPANS), *_EXTRAS)
_SHORT_REPLIES = {"velocities": "velocities", "shares": "shares", "report": "report"}

# What a clip is sent in: each kind of chunk, what its rows are, and their columns.
# fmt: off
TABLES = {
    "notes": ("notes", _NOTE_IN_TICKS),
    "target": ("notes of the clip that `morph` leads to", _NOTE_IN_TICKS),
    "metres": ("changes of metre",
               (Field("numerator", "i", "", 1, 255), Field("denominator", "i", "", 1, 64), _START)),
    "tracks": ("voices' names and instruments",
               (_ITS_VOICE, replace(_TEXT, name="name"), _PROGRAM)),
    "channels": ("voices' places in a file",
                 (_ITS_VOICE, replace(_FILE_TRACK, about="The file's, from 0; -1 for none", low=-1),
                  Field("channel", "i", "From 0, plus 16 for each port; -1 for none", -1, 4095),
                  flag("drums", "1 if the voice plays drums"))),
    "controllers": ("controller changes, such as the sustain pedal's",
                    (_START, _ITS_VOICE, Field("number", "i", high=127),
                     Field("value", "i", high=127))),
    "bends": ("moments at which a voice's pitch bend or program changes", (_START, _ITS_VOICE)),
    "tempos": ("changes of tempo", (_START, Field("beat", "i", "In microseconds", 1, 0xFFFFFF))),
    "markers": ("markers, such as `fermata`", (_START, _TEXT)),
    "words": ("sung syllables", (_START, _TEXT, _FILE_TRACK)),
}
# fmt: on


def _short_request(job: Job) -> tuple[str, Message]:
    options, row = _SHORT_OPTIONS, _NOTE_IN_BEATS[: 4 * job.clips]
    if job.clips == 2:
        options += (_TARGET_METRE, *map(_in_beats, _TARGET_SPANS))
        row += (flag("target", "1 if the note is the target's"),)
    about = job.about + " One request gives one step, at its `amount`." * (job.series == "steps")
    fields = [_STYLE] * ("style" in job.options)
    answer = _SHORT_REPLIES.get(job.gives, "arrangement")
    return request(job.name, answer, about, *fields, options=options, row=row)


# fmt: off
REQUESTS = dict([
    request("hello", "hello", "Finds the engine."),
    request("styles", "styles", "Lists the styles of a job.", _JOB),
    *map(_short_request, _JOB_TABLE.values()),
    request("open", "opened", "Starts a chunked request.",
            replace(_JOB, choices=ALL_JOBS),
            replace(_STYLE, about=f"{_STYLE.about}. A job that has no style ignores it"),
            replace(_CHUNKS, about="How many chunks follow, of all kinds"),
            options=(*CLIP_OPTIONS, *_SPANS, _TARGET_METRE, *_TARGET_SPANS, _TARGET_FROM)),
    *(request(kind, "ack", f"A chunk of up to {CHUNK_ROWS} {what}.", _TICKET, _INDEX, row=row)
      for kind, (what, row) in TABLES.items()),
    request("run", "result", "Starts the job. A repeat meanwhile gets `working`.", _TICKET,
            options=(Field("fetch", "i", "So many of the result's first chunks follow the reply",
                           high=WINDOW, default=0), *_EXTRAS)),
    request("fetch", "chunk", "Asks for a chunk of the result.", _TICKET, _INDEX),
    request("summary", "summary", "Asks what the job took for the tune and the key.", _TICKET),
    request("details", "details", "Asks for what a result has beside its notes.", _TICKET, _INDEX),
    request("close", "closed", "Acknowledges the result, or cancels.", _TICKET),
]) | live_messages.REQUESTS

REPLIES = dict([
    reply("hello", "The same in every version of the protocol.",
          Field("protocol", "i", f"{VERSION}"), INSTANCE, text("release", "Such as `0.1.0`")),
    reply("styles", "One name to a row.", _JOB, row=(text("name"),)),
    reply("arrangement", f"Up to {CHUNK_ROWS} notes of a short clip's result.",
          _INDEX, _CHUNKS, row=(PITCH, _in_beats(_START), _in_beats(_LENGTH), VELOCITY, _VOICE)),
    reply("velocities", f"Up to {CHUNK_VELOCITIES} velocities, in the request's order.",
          _INDEX, _CHUNKS, row=(VELOCITY,)),
    reply("shares", f"Up to {MAX_CLASSES} styles, the likeliest first.",
          row=(text("name"), Field("share", "f", high=1))),
    reply("report", "A piece of a short clip's report. Joined in order, the pieces are JSON.",
          _INDEX, _CHUNKS, row=(text("text"),)),
    reply("opened", "Send the chunks now.", _TICKET),
    reply("ack", "This chunk has arrived.", _TICKET, _INDEX),
    reply("working", "The job is waiting or running.", _TICKET),
    reply("result", "The job is done. The rows name a new clip's voices, or the styles of "
          "`classify`.",
          _TICKET, _CHUNKS, Field("notes", "i", "How many notes or velocities they hold"),
          replace(_LENGTH, about="Of the clip, in ticks"), row=(text("name"),)),
    reply("chunk", f"Up to {CHUNK_ROWS} notes of a new clip, as in `notes`; or up to "
          f"{CHUNK_VELOCITIES} velocities, in the request's order; or the shares of `classify`, "
          f"out of {SHARE_PARTS:,}; or a piece of a report, as a string.",
          _TICKET, _INDEX, row=(Field("value", "*"),)),
    reply("summary", "What the job took for the tune and the key, as one line for a person.",
          _TICKET, text("text")),
    reply("details", "Rows of `programs` (voice, program); of `pedal` (start, voice, value), "
          "which replace that voice's sustain pedal; or of `tempos` (start, microseconds a beat), "
          "which replace the tempo map. Starts are in ticks. There is always a chunk 0.",
          _TICKET, _INDEX, _CHUNKS, Field("kind", "s", choices=("programs", "pedal", "tempos")),
          row=(Field("value", "i", low=-1),)),
    reply("closed", "The engine has forgotten the ticket.", _TICKET),
    reply("error", f"Can answer any request. The id is {NO_ID} if it could not be read.",
          text("code", "See the table of errors"), text("sentence", "What to do")),
]) | live_messages.REPLIES
# fmt: on
