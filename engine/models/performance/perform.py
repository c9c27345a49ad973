"""Plays a written clip: velocities, swing, onsets, lengths, pedal and rubato."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.models.melody.controls import control_notes
from stylebridge.engine.models.performance import timing
from stylebridge.engine.models.performance.clip import ClipTouch, Prediction
from stylebridge.engine.models.performance.heads import TEMPO_UNIT, Head
from stylebridge.engine.models.performance.pedal import (
    DOWN_FROM,
    is_melody,
    under_own_pedal,
    write_pedal,
)
from stylebridge.engine.models.performance.rubato import with_rubato
from stylebridge.engine.models.performance.styles import SWUNG_STYLES
from stylebridge.engine.models.performance.swing import runs_in_sixteenths, swing, swung_notes
from stylebridge.engine.music.clip import Bools, Clip, Floats, Notes, ends
from stylebridge.engine.music.pedal import pedal_spans, with_pedal
from stylebridge.engine.music.tracks import drum_part, pitched_part
from stylebridge.engine.options import Options

_PIANOS = range(8)  # General MIDI programs
_PLAIN_STYLE = "pop"  # whose timing a learned style has, unless it names another
_OTHER_INSTRUMENTS = 0.5  # of a pianist's articulation


def perform(clip: Clip, options: Options, touch: ClipTouch, built_in: ClipTouch) -> Clip:
    """The same notes, in the same order, as a player of the style would have them.

    `touch` knows the style. A learned one gives only velocities, and takes the rest from
    `built_in`. A piano style plays the pitched tracks and a drum style the drums, but all swing.
    """
    part = drum_part(clip) if touch.drums else clip if clip.drums else pitched_part(clip)
    style, model, own_swing = _timing_style(touch, built_in, options.style)
    touch.check(part, options.style, options.amount)
    if options.amount == 0:
        return clip
    inside = _music_of(clip, part)
    part = replace(part, notes=clip.notes[inside])
    swung = _swung(clip, options, own_swing)
    written = replace(part, notes=swung.notes[inside])
    prediction = model.predict(written, style, timed=True)
    loudness = prediction if model is touch else touch.predict(written, options.style)

    gains = np.array(model.metadata["gains"][prediction.style])
    played = _played(part, written, prediction, gains, options, swung.notes[~inside])
    played.notes["velocity"] = touch.shape(loudness, part.notes["velocity"], options.amount)
    notes = swung.notes.copy()
    notes[inside] = played.notes
    result = replace(clip, notes=notes, events=played.events)
    if options.rubato and gains[Head.TEMPO]:
        octaves = prediction.by_note(Head.TEMPO) * TEMPO_UNIT * gains[Head.TEMPO]
        return with_rubato(result, written.notes["onset"], options.amount * octaves)
    if options.rubato:
        remark = f"{options.style} keeps a steady beat, so it has no rubato."
        return replace(result, remarks=(*result.remarks, remark))
    return result


def _music_of(clip: Clip, part: Clip) -> Bools:
    """Which of the clip's notes are the part's, and neither keyswitches nor silent keys."""
    inside = np.zeros(len(clip.notes), bool)
    for voice in np.unique(part.notes["voice"]).tolist():
        own = clip.notes["voice"] == voice
        pitch = clip.notes["pitch"][own]
        sounds = np.zeros(128, bool)  # a key that ever sounds is played throughout
        sounds[pitch if part.drums else pitch[~control_notes(clip.notes[own])]] = True
        inside[own] = sounds[pitch]
    return inside


def _timing_style(
    touch: ClipTouch, built_in: ClipTouch, style: str
) -> tuple[str, ClipTouch, float | None]:
    """The style and model that time the notes, and the style's own swing."""
    if touch.timing:
        return style, touch, None if style in SWUNG_STYLES else 0
    learned = touch.metadata.get("performance", {})
    base = learned.get("base", _PLAIN_STYLE)
    return (
        base if base in built_in.styles else built_in.styles[0],
        built_in,
        learned.get("swing", 0),
    )


def _swung(clip: Clip, options: Options, own_swing: float | None) -> Clip:
    if options.swing is None:
        swung = swing(clip, own_swing)
    else:
        # In funk, hip hop and pop it is the sixteenths that swing, as on a drum machine.
        swung = swing(clip, options.swing, own_swing == 0 and runs_in_sixteenths(clip.notes))
    if swung is clip:
        return clip
    notes = clip.notes.copy()
    notes["onset"] += np.rint(options.amount * (swung.notes["onset"] - notes["onset"])).astype(int)
    release = ends(clip.notes) + np.rint(options.amount * (ends(swung.notes) - ends(clip.notes)))
    notes["length"] = np.maximum(release - notes["onset"], notes["length"] > 0)
    return replace(clip, notes=notes)


def _played(
    given: Clip,
    written: Clip,
    prediction: Prediction,
    gains: Floats,
    options: Options,
    others: Notes,
) -> Clip:
    """`written` is `given` with its swing. The result has new onsets, lengths and pedal."""
    freedom = options.amount * timing.timing_freedom(given.notes["onset"])
    offsets = timing.onset_offsets(timing.predicted_offsets(prediction, written), gains[Head.ONSET])
    if options.swing or options.style in SWUNG_STYLES:
        # The amount of swing is settled, so the model only varies it.
        swung = swung_notes(written.notes)
        offsets[swung] -= offsets[swung].sum() / max(swung.sum(), 1)
    onsets = timing.moved_onsets(written, freedom * offsets, others)
    if written.drums:
        notes = timing.playable(written, onsets, onsets + written.notes["length"])
        return replace(written, notes=notes)

    voice = written.notes["voice"]
    with_events = np.unique(voice).tolist() if len(given.events.table) else []
    own_pedal = {number: pedal_spans(given, number) for number in with_events}
    pianos = _pianos(written)
    # A pianist's hands may be on two tracks, with the pedal on one.
    pedalled = [] if any(map(len, own_pedal.values())) else pianos
    down, lift = (_chance(prediction.by_note(head)) for head in (Head.PEDAL, Head.LIFT))
    down *= gains[Head.PEDAL]
    octaves = timing.length_ratios(prediction.by_note(Head.LENGTH), gains[Head.LENGTH])
    # A pianist lets go early of what the pedal holds. Without one, that would break the line.
    on_piano = np.isin(voice, pianos, kind="sort")  # the quicker way, for so few
    octaves *= freedom * np.where(on_piano, 1, _OTHER_INSTRUMENTS * (1 - down))
    releases = timing.moved_ends(written, onsets, octaves)
    for number, presses in own_pedal.items():
        if len(presses):
            own = voice == number
            releases[own] = under_own_pedal(presses, ends(given.notes[own]), releases[own])
    if not pedalled:
        return replace(written, notes=timing.playable(written, onsets, releases))

    # At a lower amount, the pedal stays only where the model is surest of it.
    down *= np.interp(options.amount, (0, 1), (DOWN_FROM, 1))
    pedal = write_pedal(written, onsets, releases, down, lift)
    held = pedal.held if options.pedal_as_lengths else pedal.releases
    releases = np.where(on_piano, held, releases)
    played = replace(written, notes=timing.playable(written, onsets, releases))
    if options.pedal_as_lengths or not len(pedal.presses):
        return played
    return with_pedal(played, pedal.presses, pedalled)


def _pianos(part: Clip) -> list[int]:
    """The voices that can take a pedal."""
    channels, voices = timing.channels(part), []
    for channel in np.unique(channels):
        notes = part.notes[channels == channel]
        if not is_melody(notes):
            voices += np.unique(notes["voice"]).tolist()
    return [voice for voice in voices if (part.track(voice).program or 0) in _PIANOS]


def _chance(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)
