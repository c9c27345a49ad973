"""Results on take lanes, and on a track for each voice."""

import pytest
from simulated_live import REGION, note, played, tune

VOICES = ["Piano Soprano", "Piano Alto", "Piano Tenor", "Piano Bass"]


@pytest.fixture
def live(open_live):
    return open_live("newer", takeLanes=True)


def lane_names(live, track):
    return [[clip["name"] for clip in lane] for lane in live.lanes(track)]


@pytest.mark.parametrize("button", ["Transfer", "Touch", "Vary"])
@pytest.mark.parametrize(("region", "end"), [((1, 8, 24, 12, 24), 100), ((0, 35, 51, 35, 51), 48)])
def test_an_arrangement_clips_result_lies_beneath_it(live, track, device, button, region, end):
    properties = dict(zip(REGION, region, strict=True)) | {"start_time": 32, "end_time": end}
    source = live.add_clip(track, "arrangement", tune(region[1]), **properties)
    before = live.clip(source)
    assert "on a take lane of track Piano" in device.press(button)
    [after], [result] = live.lanes(track)
    assert after == before
    assert properties.items() <= result.items()
    assert len(result["notes"]) > 5
    assert live.selection()[0] == result["id"]
    assert live.names(track) == [None] * 4


def test_our_lanes_are_used_again_where_they_have_room_and_the_users_never(live, track, device):
    live.add_clip(track, "take lane", name="Mine", start_time=64)
    live.add_clip(track, "arrangement", name="Verse")
    device.press("Transfer")
    device.press("Another Take")
    live.add_clip(track, "arrangement", name="Chorus", start_time=16)
    device.press("Transfer")
    assert lane_names(live, track) == [
        ["Verse", "Chorus"],
        ["Mine"],
        ["Verse - Bach", "Chorus - Bach"],
        ["Verse - Bach 2"],
    ]


def test_a_morphs_steps_have_a_lane_each_and_room_for_the_longer_clip(live, track, device):
    live.add_clip(track, "arrangement")
    device.press("Morph")
    live.add_clip(track, 0, [note(72, beat) for beat in range(32)], 32)
    assert "on take lanes of" in device.press("Morph")
    assert [[clip["end_time"] for clip in lane] for lane in live.lanes(track)] == [
        [16],
        *[[32]] * 3,
    ]


def test_each_voice_gets_a_track_beside_the_source(live, track, device):
    live.addTrack("Drums")
    source = live.add_clip(track)
    device.operate("Separate Tracks", 1)
    status = device.press("Transfer")
    assert status.endswith("in Session View: 4 tracks, scene 2. Give the new tracks instruments.")
    assert list(live.tracks()) == ["Piano", *VOICES, "Drums"]
    clips = [live.slots(live.tracks()[name])[1] for name in VOICES]
    assert clips[3]["name"] == "Ode - Bach (Bass)"
    assert [each[1] for each in played(clips[0])] == [each[1] for each in played(live.clip(source))]
    heights = [sum(each[0] for each in played(clip)) / len(clip["notes"]) for clip in clips]
    assert heights == sorted(heights, reverse=True)


def test_a_reopened_set_uses_the_same_tracks_in_a_scene_that_is_empty(live, track, engine, device):
    source = live.add_clip(track)
    device.operate("Separate Tracks", 1)
    device.press("Transfer")
    tenor = live.tracks()["Piano Tenor"]
    live.add_clip(tenor, 2, name="Mine")
    live.add_clip(track, 3, name="Next")
    live.select(source)
    reopened = live.add_device(track, engine.port, saved=device.save())
    assert reopened.press("Transfer").endswith("4 tracks, scene 5.")
    assert list(live.tracks()) == ["Piano", *VOICES]
    assert live.names(tenor) == [None, "Ode - Bach (Tenor)", "Mine", None, "Ode - Bach (Tenor)"]


def test_voices_in_the_arrangement_take_the_main_lanes_and_then_take_lanes(live, track, device):
    live.add_clip(track, "arrangement", start_time=8)
    device.operate("Separate Tracks", 1)
    assert "in the Arrangement, on 4 tracks" in device.press("Transfer")
    assert "on take lanes of 4 tracks" in device.press("Another Take")
    alto = live.tracks()["Piano Alto"]
    assert lane_names(live, alto) == [["Ode - Bach (Alto)"], ["Ode - Bach 2 (Alto)"]]
    assert live.lanes(alto)[1][0]["start_time"] == 8


def test_an_edition_of_live_that_allows_no_more_tracks(open_live, engine):
    live = open_live(maxTracks=1)
    track = live.addTrack("Piano")
    live.add_clip(track)
    device = live.add_device(track, engine.port, saved={"Separate Tracks": 1})
    assert "cannot add a track" in device.press("Transfer")
    assert device.readConsole() == ["call create_midi_track: cannot create a track"]
    assert live.names(track) == ["Ode", None, None, None]
