"""Live play under drum styles and learned styles, and the controllers that choose among them."""

import numpy as np
import pytest
from midi_rig import GROOVE, PHRASE, Desk, shelve

from stylebridge.bridge.osc.client import Client
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.performance.drums.styles import STYLES as DRUM_STYLES
from stylebridge.engine.models.performance.live import LiveTouch
from stylebridge.weights import SHIPPED


@pytest.mark.parametrize("channels", [[0], [3, 4, 5]])
def test_a_drum_style_plays_a_kit_on_any_channels_as_on_channel_10(channels):
    on_ten = Desk(style="drums").play(GROOVE, channels=[9])
    assert np.std(on_ten) > 8
    assert Desk(style="drums").play(GROOVE, channels) == on_ten


def test_a_channel_that_plays_along_with_channel_10_is_left_alone_until_a_panic():
    desk = Desk(style="drums")
    assert set(desk.play(GROOVE, channels=[9, 0])[1::2]) == {80}
    desk.now += 60
    assert set(desk.play(PHRASE)) == {80}
    desk.stream.panic()
    assert set(desk.play(GROOVE)) != {80}


def test_a_drummer_may_move_from_channel_10_to_a_drum_rack():
    desk = Desk(style="drums")
    desk.play(GROOVE, channels=[9])
    desk.now += 3
    assert set(desk.play(GROOVE)) != {80}


def test_a_change_between_piano_and_drums_takes_effect_on_the_next_note():
    desk = Desk()
    desk.play(PHRASE)
    desk.stream.change(style="drums-funk")
    assert desk.play(GROOVE) == Desk(style="drums-funk").play(GROOVE)
    assert not desk.stream.fault


def turn(desk, control, values):
    return [desk.send([0xB0, control, value]) and desk.stream.settings.style for value in values]


def test_the_style_controller_keeps_to_the_bank_that_the_bank_controller_chose(home):
    shelve("mine", like="pop")
    shelve("yours", like="jazz")
    desk = Desk(LiveTouch(SHIPPED), cc_style=20, cc_bank=21)
    pianists = turn(desk, 20, [0, 42, 43, 85, 86, 127])
    assert pianists == ["jazz", "jazz", "classical", "classical", "pop", "pop"]
    assert turn(desk, 21, [10, 64]) == ["pop", "drums"]
    assert tuple(dict.fromkeys(turn(desk, 20, range(128)))) == DRUM_STYLES
    assert turn(desk, 21, [127]) + turn(desk, 20, [127]) == ["mine", "yours"]


def test_an_empty_bank_changes_nothing():
    assert turn(Desk(style="pop", cc_bank=21), 21, [127]) == ["pop"]


def test_a_learned_style_is_taken_up_replaced_and_dropped(home):
    desk = Desk(LiveTouch(SHIPPED))
    for like in ("pop", "classical"):
        path = shelve("mine", like)
        desk.stream.restock()
        desk.stream.change(style="mine")
        desk.now += 10
        np.testing.assert_allclose(desk.play(PHRASE), Desk(style=like).play(PHRASE), atol=1)
    path.unlink()
    assert len(set(desk.play(PHRASE))) > 4  # no note goes to the disk
    desk.stream.restock()
    assert desk.stream.settings.style == "jazz"
    assert not desk.stream.fault


def test_a_damaged_learned_style_keeps_no_other_from_playing(home):
    shelve("sound", like="pop")
    path = shelve("broken", like="pop")
    data = path.read_bytes()
    path.write_bytes(data[:100_000] + bytes(99) + data[100_099:])
    touch = LiveTouch(SHIPPED)
    assert touch.load_all()[-2:] == (DRUM_STYLES[-1], "sound")
    assert Desk(touch, style="broken").stream.settings.style == "jazz"
    with pytest.raises(StylebridgeError, match="damaged"):
        touch.load("broken")


def test_single_notes_over_osc_follow_drum_and_learned_styles(home, start_engine):
    with Client(start_engine("--live-style", "drums-rock").port, patience=60) as client:

        def play(pitches):
            return [client.ask("live/note", pitch=p, velocity=80)["velocity"] for p in pitches]

        assert len(set(play(GROOVE))) > 4
        path = shelve("mine", like="pop")
        assert client.ask("live/set", style="mine")["style"] == "mine"
        assert len(set(play(PHRASE))) > 4
        path.unlink()
        assert len(set(play(PHRASE))) > 4
        assert client.ask("status")["style"] == "jazz"
