"""Density, and Another take of selected bars and around locked voices."""

import re

import pytest
from simulated_live import note, played, tune

# A unison of tune and alto on the first beat, in two bars.
VOICES = ["Soprano", "Alto", "Tenor", "Bass"]
CHORALE = [
    [pitch, 3840 * bar, length, 80, voice]
    for bar, chord in enumerate([(64, 64, 55, 48), (67, 62, 59, 43)])
    for voice, (pitch, length) in enumerate(zip(chord, (960, 1920, 3840, 3840), strict=True))
]


def select_notes(live, clip, *spans):
    notes = live.clip(clip)["notes"]
    chosen = [n["note_id"] for n in notes if any(a <= n["start_time"] < b for a, b in spans)]
    live.edit(clip, {"selected": chosen})
    live.select(clip)


def last_upload(device):
    rows = device.sent("notes")[-1][2:]
    return sorted(rows[first : first + 5] for first in range(0, len(rows), 5))


def between(clip, start, end):
    return [each[:2] for each in played(clip) if start <= each[1] < end]


@pytest.fixture
def arranged(live, track, scripted):
    """A device whose first result, CHORALE, is selected."""
    scripted.arrangement, scripted.voices = CHORALE, VOICES
    live.add_clip(track)
    device = live.add_device(track, scripted.port)
    device.press("Transfer")
    return device


def test_density_reaches_the_arranger(live, track, device):
    live.add_clip(track)
    device.operate("Transfer Style Menu", "Pop")
    for button, density in (("Transfer", 0), ("Another Take", 100)):
        device.operate("Density", density)
        device.press(button)
    _, sparse, busy, _ = live.slots(track)
    assert len(busy["notes"]) > len(sparse["notes"])


def test_the_status_line_says_what_was_heard(live, track, device):
    triads = [(50, 54, 57), (45, 49, 52), (47, 50, 54), (45, 49, 52)]
    chords = [note(pitch, 4 * bar, 4) for bar, triad in enumerate(triads) for pitch in triad]
    live.add_clip(track, notes=tune(shift=14) + chords)
    device.press("Transfer")
    assert re.search(r"Tune: .+ Key: D major\. Chords: D.* \| A", device.text("status"))


def test_only_the_selected_bars_are_redone_and_then_again(live, track, device):
    live.add_clip(track)
    device.press("Transfer")
    first = live.slots(track)[1]
    select_notes(live, first["id"], (8, 9), (12, 13))
    for _ in range(3):
        assert device.press("Another Take").endswith(" Redid bars 3-4.")
    _, unchanged, *takes = live.slots(track)
    assert played(unchanged) == played(first)
    assert [take["name"] for take in takes] == [f"Ode - Bach {number}" for number in (2, 3, 4)]
    assert all(between(take, 0, 8) == between(first, 0, 8) for take in takes)
    assert any(between(take, 8, 16) != between(first, 8, 16) for take in takes)


def test_a_result_from_before_the_set_was_opened_is_known_by_its_name(live, track, device, engine):
    live.add_clip(track)
    device.press("Transfer")
    device.press("Another Take")
    old = live.slots(track)[2]
    reopened = live.add_device(track, engine.port)
    assert "no take yet" in reopened.press("Another Take")
    select_notes(live, old["id"], (4, 8))
    reopened.operate("Lock Bass", 1)
    assert reopened.press("Another Take").endswith(" Redid bar 2. Kept Bass.")
    take = live.slots(track)[3]
    assert take["name"] == "Ode - Bach 3"
    assert [between(take, *span) for span in ((0, 4), (8, 16))] == [
        between(old, *span) for span in ((0, 4), (8, 16))
    ]


def test_a_locked_voice_is_kept_on_its_own_track(live, track, device):
    live.add_clip(track)
    device.operate("Separate Tracks", 1)
    device.press("Transfer")
    device.operate("Lock Bass", 1)
    for _ in range(2):
        assert device.press("Another Take").endswith(" Kept Bass.")
    soprano, alto, tenor, bass = (
        {tuple(between(clip, 0, 16)) for clip in live.slots(live.tracks()[f"Piano {voice}"])[1:]}
        for voice in VOICES
    )
    assert len(soprano) == len(bass) == 1 < max(len(alto), len(tenor))


def test_notes_selected_in_the_source_mean_nothing(live, track, arranged):
    select_notes(live, live.slots(track)[0]["id"], (0, 4))
    arranged.press("Another Take")
    assert not {"bars", "lock"} & set(arranged.last_request())


def test_the_engine_gets_its_voices_back_with_unisons_parted(live, track, arranged):
    arranged.operate("Lock Alto", 1)
    arranged.operate("Lock Bass", 1)
    assert arranged.press("Another Take").endswith(" Kept Alto and Bass.")
    assert last_upload(arranged) == sorted(CHORALE)
    assert arranged.last_request()["lock"] == "2,4"
    assert arranged.sent("tracks")[-1][3::3] == VOICES


def test_edits_are_kept_in_the_nearest_voice(live, track, arranged):
    result = live.slots(track)[1]
    moved = [each | {"pitch": 41} if each["pitch"] == 43 else each for each in result["notes"]]
    muted = [each | {"mute": int(each["pitch"] == 55)} for each in moved]
    live.edit(result["id"], {"notes": [*muted, note(60, 6, velocity=70, note_id=999, mute=0)]})
    select_notes(live, result["id"], (0, 1))
    assert arranged.press("Another Take").endswith(" Redid bar 1.")
    kept = [row for row in CHORALE if row[0] not in (43, 55)]
    assert last_upload(arranged) == sorted([*kept, [41, 3840, 3840, 80, 3], [60, 5760, 960, 70, 2]])


def test_a_note_added_outside_the_redone_bars_survives(live, track, device):
    live.add_clip(track)
    device.press("Transfer")
    result = live.slots(track)[1]
    added = [note(pitch, 0, 2, velocity=70, note_id=900 + pitch, mute=0) for pitch in (37, 58, 61)]
    live.edit(result["id"], {"notes": result["notes"] + added})
    select_notes(live, result["id"], (12, 16))
    device.press("Another Take")
    _, edited, take, _ = live.slots(track)
    assert between(take, 0, 12) == between(edited, 0, 12)


def test_bars_count_from_the_first_bar_line(live, track, device):
    region = {"looping": 0, "loop_start": 7, "start_marker": 7, "beats": 23}
    live.add_clip(track, notes=tune(7), **region)
    device.press("Transfer")
    select_notes(live, live.slots(track)[1]["id"], (7, 8), (16, 23))
    assert device.press("Another Take").endswith(" Redid bars 1,3-4.")


def test_the_locks_take_the_names_of_the_last_results_parts(live, track, scripted, arranged):
    scripted.arrangement = [row for row in CHORALE if row[4] < 3]
    scripted.voices = ["Melody", "Chords", "Bass"]
    arranged.press("Another Take")
    locks = ("lock_alto", "lock_tenor", "lock_bass")
    assert [arranged.text(lock) for lock in locks] == ["Chords", "-", "Bass"]
    arranged.operate("Lock Tenor", 1)
    arranged.operate("Lock Bass", 1)
    arranged.press("Another Take")
    assert arranged.last_request()["lock"] == "3"


def test_a_result_that_has_been_deleted_can_still_be_kept_from(live, track, arranged):
    live.remove(live.slots(track)[1]["id"])
    arranged.operate("Lock Tenor", 1)
    assert arranged.press("Another Take").endswith(" Kept Tenor.")
    assert last_upload(arranged) == sorted(CHORALE)


@pytest.mark.parametrize("style", ["Quartet", "Jazz", "Bossa", "Pop", "Folk"])
@pytest.mark.parametrize("button", ["Transfer", "Generate"])
def test_every_texture_keeps_the_bars_that_are_not_selected(open_live, engine, style, button):
    live = open_live()
    track = live.addTrack("Piano")
    live.add_clip(track)
    device = live.add_device(track, engine.port)
    device.operate("Transfer Style Menu", style)
    device.press(button)
    first = live.slots(track)[1]
    select_notes(live, first["id"], (12, 16))
    assert device.press("Another Take").endswith(" Redid bar 4.")
    assert between(live.slots(track)[2], 0, 11) == between(first, 0, 11)
