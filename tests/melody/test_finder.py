from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.melody.track_hints import Named, read_name
from stylebridge.engine.music.clip import BEAT, Clip, Track, ends, make_notes, named, repeated
from stylebridge.engine.music.events import Text
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.music.pedal import with_pedal
from stylebridge.weights import SHIPPED

FINDER = MelodyFinder(SHIPPED)
BAR = 4 * BEAT
TRIADS = np.array([[60, 64, 67], [60, 65, 69], [59, 62, 67], [60, 64, 67]])
ROOTS = np.array([36, 41, 43, 36])


def line(onsets, lengths, pitches):
    """Times are in beats."""
    return make_notes(np.multiply(onsets, BEAT), np.multiply(lengths, BEAT), pitches)


def tune(shift=0):
    onsets = [0, 1, 1.5, 2, 3.5, 4, 5, 5.5, 6, 8, 8.5, 9, 10, 11, 11.5, 12]
    lengths = [1, 0.5, 0.5, 1, 0.5, 1, 0.5, 0.5, 1.5, 0.5, 0.5, 1, 1, 0.5, 0.5, 3]
    pitches = [76, 74, 72, 74, 76, 77, 76, 74, 72, 71, 72, 74, 79, 76, 74, 72]
    return line(onsets, lengths, np.add(pitches, shift))


def pad(shift=0):
    return line(np.arange(4).repeat(3) * 4, 4, TRIADS.ravel() + shift)


def arpeggio(shift=0):
    return line(np.arange(32) / 2, 0.5, TRIADS[:, [0, 1, 2, 1] * 2].ravel() + shift)


def bass():
    return line(np.arange(16), 0.9, ROOTS.repeat(4))


def later(notes, bars):
    notes = notes.copy()
    notes["onset"] += bars * BAR
    return notes


def band(*parts, tracks=None):
    notes = np.concatenate(parts)
    notes["voice"] = np.arange(len(parts)).repeat([len(part) for part in parts])
    length = -(-int(ends(notes).max()) // BAR) * BAR
    return Clip(notes, length, tracks=tracks or (Track(),) * len(parts))


def merged(*parts):
    return band(np.concatenate(parts))


def find(clip, **options):
    return FINDER.find(clip, find_beats(clip), **options)


def same(found, expected):
    return found[["onset", "pitch"]].tolist() == expected[["onset", "pitch"]].tolist()


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        (Named.TUNE, "MELODY|Mélodie|Melodía 1|Lead Vox|LeadVocal|VOC|Gesang|Chant|Voz|Soprano"),
        (Named.TUNE, "Вокал|メロディ|ﾒﾛﾃﾞｨ|主旋律|보컬|Voice 1 (Melody)|Guitar (melody)|Bass Voice"),
        (Named.LEAD, "Lead|Synth Lead|lead2"),
        (Named.SOLO, "Lead Guitar|Sax Solo"),
        (Named.BACKING, "Backing Vocals|BGV|Vocal Harmony|Counter Melody|Melody echo|Alto"),
        (Named.BASS, "Bass|Fretless bass|Double Bass|Contrabass|Baixo"),
        (Named.NOTHING, "Voice Oohs|Synth Voice|Lead 2 (sawtooth)|Soprano Sax|Melodic Tom"),
        (Named.NOTHING, "Melodica|Harmonica|Bassoon|Alto Sax|Piano|"),
    ],
)
def test_names(kind, names):
    assert {name: read_name(name) for name in names.split("|")} == dict.fromkeys(
        names.split("|"), kind
    )


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize("octave", [0, -12, -24])
def test_an_unnamed_tune_is_found_under_a_riff_and_a_pad(place, octave):
    parts = [arpeggio(24), pad(12), bass()]
    parts.insert(place, tune(octave))
    found = find(band(*parts))
    assert same(found.melody, tune(octave))
    assert found.description == f"track {place + 1}"
    assert len(found.accompaniment) == 32 + 12 + 16


def test_a_name_outweighs_a_more_tuneful_part():
    chant = line(np.arange(8) * 2, 2, 55)
    found = find(band(tune(), chant, pad(), tracks=named("Flute", "Gesang", "Pad")))
    assert same(found.melody, chant)
    assert found.description == "track 2 (Gesang), by its name"


@pytest.mark.parametrize("early", [0, 100, BEAT // 2])
def test_the_words_outweigh_a_lead_synth(early):
    sung = later(line([0, 0.5, 2.5, 3, 4.5, 6, 7.5, 9.5, 10, 12.5, 13.5], 0.5, 57), 1)
    clip = band(later(tune(), 1), sung, later(arpeggio(), 1), tracks=named("Lead", "", ""))
    words = [Text(int(onset) - early, "la", 0) for onset in sung["onset"]]
    found = find(clip.with_texts(words=words))
    assert same(found.melody, sung)
    assert found.description == "track 2, which the words follow"


def test_the_words_follow_verse_and_chorus_on_different_tracks():
    verse, chorus = later(tune(-12), 1), later(tune(), 5)
    backing = [later(repeated(part, 2, 4 * BAR), 1) for part in (arpeggio(12), bass())]
    sung = np.concatenate([verse, chorus])
    words = [Text(int(onset), "la", 0) for onset in sung["onset"]]
    assert same(find(band(*backing, chorus, verse).with_texts(words=words)).melody, sung)


@pytest.mark.parametrize(
    "tracks",
    [
        named("Voice", "", "", ""),  # a choir's chords
        named(*["Unchained Melody"] * 4),  # the channels of one track
        (Track(), Track("Lead", program=29), Track(), Track()),  # a guitarist
    ],
)
def test_a_name_that_only_sounds_like_the_tune_s(tracks):
    found = find(band(pad(12), arpeggio(12), tune(), bass(), tracks=tracks))
    assert same(found.melody, tune())
    assert "name" not in found.description


def test_chord_symbols_among_the_words_point_to_no_part():
    words = [Text(beat * BEAT, "Am7", 0) for beat in range(16)]
    assert same(find(band(bass(), tune(), pad()).with_texts(words=words)).melody, tune())


def test_the_instrument_decides_between_like_parts():
    for programs, voice in (((73, 48), 0), ((48, 73), 1)):
        tracks = tuple(Track(program=program) for program in (*programs, 0))
        assert set(find(band(tune(), tune(), pad(), tracks=tracks)).melody["voice"]) == {voice}


@pytest.mark.parametrize("name", ["", "Vocal"])
def test_a_soloist_has_the_tune_between_verses_but_not_in_a_fill(name):
    sung = np.concatenate([tune(-12), later(tune(-12), 12)])
    solo = later(repeated(tune(), 2, 4 * BAR), 4)
    fill = line([7.5, 7.75], 0.25, [84, 83])
    backing = [repeated(part, 4, 4 * BAR) for part in (pad(), bass())]
    clip = band(sung, np.concatenate([fill, solo]), *backing, tracks=named(name, "Sax", "", ""))
    assert same(find(clip).melody, np.sort(np.concatenate([sung, solo])))


@pytest.mark.parametrize(
    "names",
    [
        ("Soprano", "Alto", "Tenor", "Bass"),
        ("Violin 1", "Violin 2", "Viola", "Cello"),
        ("Melody", "Guitar"),
    ],
)
def test_an_earlier_result_is_read_back_exactly(names):
    first = np.concatenate([line([0, 4], 4, 67), line([40], 4, 67)])
    others = [repeated(tune(-5 * n), 3, 4 * BAR) for n in range(1, len(names))]
    found = find(band(first, *others, tracks=named(*names)))
    assert found.melody.tolist() == first.tolist()
    assert len(found.accompaniment) == 48 * len(others)


@pytest.mark.parametrize("track", ["2", "pluck"])
def test_the_user_chooses_the_track(track):
    found = find(band(tune(), bass(), tracks=named("Vocal", "Pluck")), melody=track)
    assert same(found.melody, bass())
    assert found.description == "track 2 (Pluck), as asked"


def test_a_wrong_track_is_refused_with_the_right_ones():
    clip = band(tune(), pad(), tracks=(*named("Vocal", "Keys"), Track("Kit", drums=True)))
    for track in ("Flute", "7", "Kit"):
        with pytest.raises(StylebridgeError, match=r"1 \(Vocal\), 2 \(Keys\)"):
            find(clip, melody=track)


@pytest.mark.parametrize("length", [BEAT // 8, BEAT // 4])
def test_a_staccato_tune_is_kept_whole(length):
    clip = merged(tune(), pad(-12))
    clip.notes["length"] = length
    assert same(find(clip).melody, tune())


def test_a_slow_hymn_keeps_every_top_note():
    top = np.array([64, 64, 65, 67, 67, 65, 64, 62, 60, 60, 62, 64, 64, 62, 62, 60]) + 5
    under = {
        69: (41, 53, 60),
        70: (46, 53, 62),
        72: (41, 57, 65),
        67: (48, 55, 64),
        65: (41, 57, 60),
    }
    chords = line(np.arange(16).repeat(3) * 2, 2, np.ravel([under[pitch] for pitch in top]))
    assert find(merged(line(np.arange(16) * 2, 2, top), chords)).melody["pitch"].tolist() == [*top]


def test_the_pedal_lengthens_what_is_heard():
    sung = line(np.arange(8) * 2, 0.3, [76, 79, 77, 81, 79, 74, 76, 72])
    left = line((np.arange(4)[:, None] * 4 + [0, 0.5, 1]).ravel(), 0.3, 0)
    left["pitch"] = (ROOTS[:, None] + [0, 7, 16]).ravel()
    spans = [(bar * BAR + 20, (bar + 1) * BAR) for bar in range(4)]
    found = find(with_pedal(merged(sung, left), spans))
    assert same(found.melody, sung)
    assert set(found.melody["length"]) == {2 * BEAT}
    assert set(ends(found.accompaniment) % BAR) == {0}


def test_a_line_spread_over_channels_is_one_line():
    high = tune()["pitch"] >= 74
    tracks = tuple(Track("Guitar", 25, channel=channel, number=0) for channel in range(3))
    assert same(find(band(tune()[high], tune()[~high], pad(-12), tracks=tracks)).melody, tune())


@pytest.mark.parametrize(
    "extra",
    [
        line([0, 8], 0.25, [24, 25]),
        line([0, 8], 8, [12, 14]),
        line([0, 8], 0.25, [108, 109]),
        make_notes([BEAT // 2, 7 * BEAT], BEAT, [85, 61], velocity=1),
    ],
)
def test_keyswitches_and_silent_keys_shape_nothing(extra):
    found = find(merged(tune(), extra))
    assert same(found.melody, tune())
    assert len(found.accompaniment) == 0


def test_a_deep_bass_is_no_keyswitch():
    deep = line([0, 4, 8, 12], 0.25, [33, 29, 31, 29])
    assert same(find(merged(tune(), deep)).accompaniment, deep)


def test_a_muted_guide_track_can_be_the_tune():
    guide = tune()
    guide["velocity"] = 1
    assert same(find(band(pad(), guide, tracks=named("Keys", "Melody"))).melody, tune())


@pytest.mark.parametrize("ring", [1, 3])
def test_an_arpeggio_is_a_tune_and_its_chords(ring):
    notes = arpeggio()
    notes["length"] *= ring
    found = find(merged(notes))
    assert same(found.melody, notes)
    assert same(found.accompaniment, notes)


def test_an_arranged_arpeggio_is_read_back_as_the_tune_alone():
    found = find(band(arpeggio(12), pad(), tracks=named("Melody", "Accompaniment")))
    assert same(found.melody, arpeggio(12))
    assert same(found.accompaniment, pad())


def chords_at(onsets, lengths, voicings):
    size = len(voicings[0])
    return line(np.repeat(onsets, size), np.repeat(lengths, size), np.ravel(voicings))


NINTHS = [[38, 53, 57, 60, 64], [43, 53, 57, 59, 64], [36, 52, 55, 59, 62], [45, 55, 58, 61, 65]]
STABS = chords_at(np.arange(16) + 0.5, [0.25] * 16, TRIADS.repeat(4, 0))
PUSHED = chords_at([0, 1.5, 4, 5.5], [1.5, 2.5] * 2, np.c_[ROOTS, TRIADS])


@pytest.mark.parametrize(
    "clip",
    [
        merged(pad()),
        merged(STABS),
        merged(PUSHED),
        merged(chords_at([0, 4, 8, 12], [4] * 4, NINTHS)),
        merged(pad(), bass()),
        band(pad(), bass()),
        band(STABS, pad(-12), bass()),
    ],
)
def test_chords_alone_have_no_tune(clip):
    found = find(clip)
    assert (len(found.melody), len(found.accompaniment)) == (0, len(clip.notes))
    assert len(find(clip, role="melody").melody)


@pytest.mark.parametrize("together", [merged, band])
def test_the_bass_under_chords_and_a_tune(together):
    found = find(together(tune(), chords_at([0, 4, 8, 12], [2] * 4, NINTHS)), role="bass")
    assert found.bass["pitch"].tolist() == [38, 43, 36, 45]
    assert len(found.melody) == 0


def test_a_stride_s_chords_are_not_its_bass():
    low = line(np.arange(8) * 2, 0.5, ROOTS.repeat(2))
    chords = chords_at(np.arange(8) * 2 + 1, [0.5] * 8, TRIADS.repeat(2, 0) - 12 + [4, 4, 4])
    assert same(find(merged(low, chords), role="bass").bass, low)


def test_a_lone_low_line_is_a_bass_unless_it_is_named_as_the_tune():
    assert same(find(band(bass())).bass, bass())
    assert same(find(band(bass(), tracks=named("Melody"))).melody, bass())


def test_a_long_clip_is_read_in_windows_without_seams():
    sung, chords = (repeated(part, 160, 4 * BAR) for part in (tune(), pad(-12)))
    assert same(find(merged(sung, chords)).melody, sung)


ANY_NOTE = st.tuples(
    st.integers(0, 200).map(lambda step: step * 120),
    st.integers(0, 4000),
    st.integers(0, 127),
    st.integers(1, 127),
    st.integers(0, 5),
)


@settings(max_examples=150)
@given(
    st.lists(ANY_NOTE, min_size=1, max_size=60),
    st.sampled_from(["auto", "melody", "chords", "bass"]),
    st.lists(st.sampled_from(["", "", "Vocal", "Lead", "Bass"]), min_size=6, max_size=6),
    st.lists(st.integers(0, 30_000), max_size=12),
)
def test_parts_are_the_clip_s_own_notes_and_lines_never_overlap(rows, role, names, syllables):
    clip = Clip(make_notes(*np.array(rows).T), 4 * BAR, tracks=named(*names))
    clip = replace(clip.with_texts(words=[Text(tick, "la", 0) for tick in syllables]), pickup=BEAT)
    found = find(clip, role=role)
    fields = ["onset", "pitch", "velocity", "voice"]
    every = np.concatenate([found.melody, found.accompaniment, found.bass])
    assert len(every)
    assert set(every[fields].tolist()) <= set(clip.notes[fields].tolist())
    assert (every["length"] > 0).all()
    for each in (found.melody, found.bass):
        assert (ends(each)[:-1] <= each["onset"][1:]).all()
