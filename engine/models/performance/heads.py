"""What a performance model says of each note."""

from enum import IntEnum

VOICES = 3  # logits that follow the heads: naming each note's track teaches a network the tune
ONSET_UNIT = 0.03  # seconds
TEMPO_UNIT = 0.25  # log2 of the tempo


class Head(IntEnum):
    """The columns of a model's output."""

    LOUDNESS = 0  # in standard deviations from the piece's mean velocity
    ONSET = 1  # after the written place, in ONSET_UNIT
    LENGTH = 2  # log2 of played over written
    TEMPO = 3  # of the note's beat, over the piece's, in TEMPO_UNIT
    PEDAL = 4  # logit: the sustain pedal is down before the next note comes
    LIFT = 5  # logit: it has been let up since the note before
