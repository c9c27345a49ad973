"""Builds MIDI files with mido, and lists what a player would get from one."""

import io

import mido

BEAT = 480
TUNE = [64, 64, 65, 67, 67, 65, 64, 62, 60, 60, 62, 64, 64, 62, 62, 60]
BEAT_PATTERN = [(n / 2, 0.1, 42) for n in range(32)] + [(n, 0.1, 36 + n % 2 * 2) for n in range(16)]


def line(pitches, step=1, length=1, start=0):
    return [(start + n * step, length, pitch) for n, pitch in enumerate(pitches)]


def track(notes=(), name=None, channel=0, program=None, events=(), velocity=90):
    """`notes` are (beat, length, pitch), and `events` are (beat, message)."""
    timed = [] if name is None else [(0, mido.MetaMessage("track_name", name=name))]
    timed += events
    if program is not None:
        timed.append((0, mido.Message("program_change", channel=channel, program=program)))
    for kind in ("note_off", "note_on"):
        for onset, length, pitch in notes:
            message = mido.Message(kind, channel=channel, note=pitch, velocity=velocity)
            timed.append((onset + length * (kind == "note_off"), message))
    result, last = mido.MidiTrack(), 0
    for beat, message in sorted(timed, key=lambda event: round(event[0] * BEAT)):
        result.append(message.copy(time=round(beat * BEAT) - last))
        last = round(beat * BEAT)
    return result


def control(beat, number, value, channel=0):
    return beat, mido.Message("control_change", channel=channel, control=number, value=value)


def sysex(text):
    return 0, mido.Message("sysex", data=bytes.fromhex(text))


def meta(beat, kind, **fields):
    return beat, mido.MetaMessage(kind, **fields)


def file_of(*tracks):
    data = io.BytesIO()
    mido.MidiFile(tracks=list(tracks), ticks_per_beat=BEAT).save(file=data)
    return data.getvalue()


def messages(data):
    """By track, each message with its beat as its time, but for End of Track."""
    file, tracks = mido.MidiFile(file=io.BytesIO(data)), []
    for events in file.tracks:
        tick = 0
        timed = [
            event.copy(time=(tick := tick + event.time) / file.ticks_per_beat) for event in events
        ]
        tracks.append([event for event in timed if event.type != "end_of_track"])
    return tracks


def of_type(events, *kinds):
    return [event for event in events if event.type in kinds]
