"""Perform moves the notes of a copy, and loses none."""

import random

import pytest
from simulated_live import note

LINE = [note((60, 62, 64, 67)[step % 4], step / 2, 0.5, mpe=[step]) for step in range(32)]


def off_beats(clip):
    starts = [each["start_time"] % 1 for each in clip["notes"] if each["mpe"][0] % 2]
    return sum(starts) / len(starts)


def test_jazz_swings_a_copy_that_keeps_its_mpe(live, track, device):
    source = live.add_clip(track, notes=LINE, envelopes=True)
    before = live.clip(source)
    status = device.press("Perform")
    assert status == "Made Ode - Jazz performance in Session View: track Piano, scene 2."
    device.operate("Swing", "0 %")
    live.select(source)
    device.press("Perform")
    after, swung, straight, _ = live.slots(track)
    assert after == before
    assert [(n["pitch"], n["mpe"]) for n in swung["notes"]] == [
        (n["pitch"], n["mpe"]) for n in LINE
    ]
    assert swung["envelopes"] and len({each["velocity"] for each in swung["notes"]}) > 5
    assert off_beats(swung) > 0.6
    assert off_beats(straight) == pytest.approx(0.5, abs=0.05)
    assert device.last_request()["pedal_as_lengths"] == 1


def test_amount_0_gives_an_exact_copy(live, track, device):
    live.add_clip(track, notes=[note(60, 0.12345, 0.7777, velocity=71.25), note(64, 1 / 7)])
    device.operate("Touch Amount", 0)
    device.press("Perform")
    source, result = ([n | {"note_id": 0} for n in c["notes"]] for c in live.slots(track)[:2])
    assert result == source


def test_a_drum_rack_gets_a_drummer(live, track, device):
    live.addRack(track, True)
    live.add_clip(track, notes=[note(42, step / 4, 0.25) for step in range(240)], beats=60)
    assert device.press("Perform").endswith(
        "Drums performance in Session View: track Piano, scene 2."
    )
    starts = [each["start_time"] for each in live.slots(track)[1]["notes"]]
    assert len(starts) == 240 and any(start % 0.25 for start in starts)


def test_notes_that_move_onto_one_anothers_places_cut_nothing(live, track, scripted):
    chance = random.Random(1)
    notes = [note(60, step / 2, 0.5) for step in range(1, 30)]
    source = live.add_clip(track, notes=[*notes, note(60, 15, mute=1)])
    device = live.add_device(track, scripted.port)
    for _ in range(5):
        starts = [480 * step + chance.randint(-200, 200) for step in range(1, 30)]
        spans = zip(starts, [*starts[1:], 15_000], strict=True)
        scripted.arrangement = [[60, start, end - start, 90, 0] for start, end in spans]
        live.select(source)
        assert "Live took only" not in device.press("Perform")
        *moved, muted = live.clip(live.selection()[0])["notes"]
        edges = [[round(960 * n["start_time"]), round(960 * n["duration"])] for n in moved]
        assert edges[:-1] == [row[1:3] for row in scripted.arrangement[:-1]]
        assert (sum(edges[-1]), muted["start_time"], muted["duration"]) == (15 * 960, 15, 1)
