"""A tune with its chords, phrases and metre: all that an accompaniment is written from."""

from dataclasses import dataclass

from stylebridge.engine.music.chords import Progression
from stylebridge.engine.music.clip import Bools, Ints, Notes
from stylebridge.engine.music.metre import Beats


@dataclass(frozen=True)
class LeadSheet:
    melody: Notes  # one line in time order, in the octave in which it will sound
    chords: Progression  # nothing is written in its gaps, or after its last span
    beats: Beats
    scales: Bools  # [beat, 12] the pitch classes of the key or mode
    phrase_ends: Ints  # the onsets of the melody notes that close a phrase
    tempo: float
    loop: bool  # the end leads back to the start
    ending: bool  # the last chord closes the piece
    own_chords: bool  # they are the user's: keep each bass, seventh and moment of change
    fixed: Notes  # accompaniment that stays as it is; each note's voice is its track in the result
    free: Bools  # [track, beat] where new notes go. Track 0 is the melody
    modal: bool = False  # a note outside the scale would contradict the mode
    possible_ends: tuple[int, ...] = ()  # notes that may close a phrase too: voices play safe there
