"""Takes out of a clip the notes that a job works on, and puts the result back among the rest."""

from dataclasses import replace
from typing import Any

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import Job
from stylebridge.engine.music.arrangement import join_arrangement
from stylebridge.engine.music.clip import BEAT, Clip, Metre, make_notes
from stylebridge.engine.music.tracks import drum_part, find_voices, pitched_part, with_part
from stylebridge.engine.options import Options, as_sent
from stylebridge.engine.styles.builtin import plays_drums

BLANK = Clip(make_notes([], 0, 0), 0)  # for a job that reads no clip


class Selection:
    def __init__(self, job: Job, clip: Clip, options: Options, whole: bool) -> None:
        """Unless `whole`, the result is put back only if some notes were left out."""
        self._job, self._given, self._clip = job, clip, _described(clip, options)
        self._kept = {voice for track in options.keep for voice in find_voices(clip, track)}
        if options.melody and self._kept.issuperset(find_voices(clip, options.melody)):
            raise StylebridgeError(
                "bad_value",
                f"Track {options.melody!r:.40} cannot be both the melody and kept as it is. "
                "Choose one of the two.",
            )
        drums = job.gives == "velocities" and plays_drums(options.style)
        self.part = _without(
            self._clip if job.hears_drums else _part(self._clip, drums), self._kept
        )
        target = options.target and _part(_beside(options.target, self._clip), False)
        self._whole = whole or len(self.part.notes) < len(clip.notes)
        same_tracks = job.gives == "variation" and (self._whole or options.same_tracks)
        self.options = replace(options, keep=(), target=target, same_tracks=same_tracks)

    def put_back(self, result: Any) -> Any:
        """At amount 0 it gives the very clip that was given."""
        if not (self._whole and self._job.gives_clip):
            return result
        if self._job.clips and not self.options.amount:
            return self._given
        if self._job.gives == "arrangement":
            return join_arrangement(self._clip, result, self._kept)
        return with_part(self._clip, self.part, result)


def _described(clip: Clip, options: Options) -> Clip:
    """The clip with what the user says of it, and its tempo as OSC would carry it."""
    tempo = as_sent(options.tempo or clip.tempo)
    follows_file = clip.events.tempo == clip.tempo and not options.tempo
    return replace(
        clip,
        tempo=tempo,
        events=replace(clip.events, tempo=tempo) if follows_file else clip.events,
        metres=(Metre.parse(options.metre),) if options.metre else clip.metres,
        key=options.given_key or clip.key,
        pickup=clip.pickup if options.pickup is None else round(options.pickup * BEAT),
        loop=clip.loop or options.loop,
        remarks=(),
    )


def _beside(target: Clip, source: Clip) -> Clip:
    """A morph's target is heard in the tempo and key of its source."""
    return replace(target, tempo=source.tempo, key=source.key, loop=source.loop)


def _part(clip: Clip, drums: bool) -> Clip:
    part = drum_part(clip) if drums else clip if clip.drums else pitched_part(clip)
    if not len(part.notes) and len(clip.notes):
        return replace(clip, drums=True)  # which the job refuses
    return part


def _without(part: Clip, kept: set[int]) -> Clip:
    if not kept:
        return part
    notes = part.notes[~np.isin(part.notes["voice"], list(kept))]
    if not len(notes):
        raise StylebridgeError("empty", "Every track is kept, so nothing is left to work on.")
    return replace(part, notes=notes)
