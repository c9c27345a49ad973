"""Live play under drum styles and learned styles, and the controllers that choose among them."""

import numpy as np
import pytest
from midi_rig import GROOVE, PHRASE, Rig, store_style

from stylebridge.bridge.osc.client import Client
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.performance.drums.styles import STYLES as DRUM_STYLES
from stylebridge.engine.models.performance.live import LiveTouch
from stylebridge.engine.styles import store
from stylebridge.weights import SHIPPED


@pytest.mark.parametrize("channels", [[0], [3, 4, 5]])
def test_a_drum_style_plays_a_kit_on_any_channels_as_on_channel_10(channels):
    on_ten = Rig(style="drums").play(GROOVE, channels=[9])
    assert np.std(on_ten) > 8
    assert Rig(style="drums").play(GROOVE, channels) == on_ten


def test_a_channel_that_plays_along_with_channel_10_is_left_alone_until_a_panic():
    rig = Rig(style="drums")
    assert set(rig.play(GROOVE, channels=[9, 0])[1::2]) == {80}
    rig.now += 60
    assert set(rig.play(PHRASE)) == {80}
    rig.stream.panic()
    assert set(rig.play(GROOVE)) != {80}


def test_a_drummer_may_move_from_channel_10_to_a_drum_rack():
    rig = Rig(style="drums")
    rig.play(GROOVE, channels=[9])
    rig.now += 3
    assert set(rig.play(GROOVE)) != {80}


def test_a_change_between_piano_and_drums_takes_effect_on_the_next_note():
    rig = Rig()
    rig.play(PHRASE)
    rig.stream.change(style="drums-funk")
    assert rig.play(GROOVE) == Rig(style="drums-funk").play(GROOVE)
    assert not rig.stream.fault


def turn(rig, control, values):
    return [rig.send([0xB0, control, value]) and rig.stream.settings.style for value in values]


def test_the_style_controller_keeps_to_the_bank_that_the_bank_controller_chose(home):
    store_style("mine", like="pop")
    store_style("yours", like="jazz")
    rig = Rig(LiveTouch(SHIPPED, store), cc_style=20, cc_bank=21)
    pianists = turn(rig, 20, [0, 42, 43, 85, 86, 127])
    assert pianists == ["jazz", "jazz", "classical", "classical", "pop", "pop"]
    assert turn(rig, 21, [10, 64]) == ["pop", "drums"]
    assert tuple(dict.fromkeys(turn(rig, 20, range(128)))) == DRUM_STYLES
    assert turn(rig, 21, [127]) + turn(rig, 20, [127]) == ["mine", "yours"]


def test_an_empty_bank_changes_nothing():
    assert turn(Rig(style="pop", cc_bank=21), 21, [127]) == ["pop"]


def test_a_learned_style_is_taken_up_replaced_and_dropped(home):
    rig = Rig(LiveTouch(SHIPPED, store))
    for like in ("pop", "classical"):
        path = store_style("mine", like)
        rig.stream.reload_styles()
        rig.stream.change(style="mine")
        rig.now += 10
        np.testing.assert_allclose(rig.play(PHRASE), Rig(style=like).play(PHRASE), atol=2)
    path.unlink()
    assert len(set(rig.play(PHRASE))) > 4  # no note goes to the disk
    rig.stream.reload_styles()
    assert rig.stream.settings.style == "jazz"
    assert not rig.stream.fault


def test_a_damaged_learned_style_keeps_no_other_from_playing(home):
    store_style("sound", like="pop")
    path = store_style("broken", like="pop")
    data = path.read_bytes()
    path.write_bytes(data[:100_000] + bytes(99) + data[100_099:])
    touch = LiveTouch(SHIPPED, store)
    assert touch.load_all()[-2:] == (DRUM_STYLES[-1], "sound")
    assert Rig(touch, style="broken").stream.settings.style == "jazz"
    with pytest.raises(StylebridgeError, match="damaged"):
        touch.load("broken")


def test_single_notes_over_osc_follow_drum_and_learned_styles(home, start_engine):
    with Client(start_engine("--live-style", "drums-rock").port, patience=60) as client:

        def play(pitches):
            return [client.ask("live/note", pitch=p, velocity=80)["velocity"] for p in pitches]

        assert len(set(play(GROOVE))) > 4
        path = store_style("mine", like="pop")
        assert client.ask("live/set", style="mine")["style"] == "mine"
        assert len(set(play(PHRASE))) > 4
        path.unlink()
        assert len(set(play(PHRASE))) > 4
        assert client.ask("status")["style"] == "jazz"
