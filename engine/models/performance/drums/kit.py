"""Which drum a pitch plays, in General MIDI, in Live's Drum Racks and on Roland's kits."""

KICK, SNARE, HAT, PEDAL, TOM, RIDE, CRASH, OTHER = range(8)
FAMILIES = 8

# Each sound that the drummers had, then the pitches that are played as it is. Live's own kits keep
# to General MIDI from C1 (36) to D#2 (51), where their sixteen pads lie.
_SOUNDS = (
    (KICK, 36, 35),
    (SNARE, 38),
    (SNARE, 40, 39),  # a rimshot; a clap carries the backbeat as that does
    (SNARE, 37, 75),  # side stick; claves
    (HAT, 42, 54, 69, 70, 82),  # closed; tambourine, cabasa, maracas, shaker
    (HAT, 22),  # closed, on the edge
    (HAT, 46),  # open
    (HAT, 26),  # open, on the edge
    (PEDAL, 44),
    (TOM, 48),
    (TOM, 50),
    (TOM, 45),
    (TOM, 47),
    (TOM, 43, 41),
    (TOM, 58),
    (RIDE, 51),
    (RIDE, 59),
    (RIDE, 53, 56),  # the bell; cowbell
    (CRASH, 49),
    (CRASH, 55),
    (CRASH, 57),
    (CRASH, 52),
    (OTHER,),  # any other pad is played by its rhythm alone
)
SOUNDS = len(_SOUNDS)
_KNOWN = {pitch: sound for sound, (_, *pitches) in enumerate(_SOUNDS) for pitch in pitches}
SOUND_OF = tuple(_KNOWN.get(pitch, SOUNDS - 1) for pitch in range(128))
FAMILY_OF = tuple(_SOUNDS[sound][0] for sound in SOUND_OF)

# A Roland pad sends another pitch from its edge or rim. A drawn clip has one lane for both.
GENERAL_MIDI = {22: 42, 26: 46, 40: 38, 50: 48, 47: 45, 58: 43, 59: 51, 55: 49, 52: 57}
