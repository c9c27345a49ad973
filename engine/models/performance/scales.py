"""The scales on which both models are told about a note and the keys in play around it."""

REACH = 19  # semitones either side of a note: an octave and a fifth
AROUND = 2 * REACH + 1
FADES = (5.0, 0.8)  # how fast a strike fades, per second: on the scale of a run, and of a bar
REGISTERS = tuple(range(24, 108, 6))  # the pitch at the middle of each band
DURATIONS = tuple(half / 2 for half in range(-10, 5))  # and its log2 seconds
