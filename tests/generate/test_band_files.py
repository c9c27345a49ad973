"""Whatever a job promises to leave alone is left alone, on random files of many tracks."""

import io
from collections import Counter

import mido
import numpy as np
import pytest

from stylebridge.engine.jobs import Engine
from stylebridge.engine.midi.file import clip_file, parse_clip
from stylebridge.engine.options import Options

ENGINE = Engine()
SCALE = np.array([60, 62, 64, 65, 67, 69, 71, 72, 74, 76])


def timed_track(name, events):
    track, last = mido.MidiTrack([mido.MetaMessage("track_name", name=name)]), 0
    for tick, message in sorted(events, key=lambda event: (event[0], event[1].type == "note_on")):
        track.append(message.copy(time=int(tick - last)))
        last = tick
    return track


def player(random, channel, notes):
    """With a program, and a controller and a bend here and there."""
    events = [(0, mido.Message("program_change", channel=channel, program=random.integers(100)))]
    for tick in random.integers(0, 16 * 480, 6):
        control, value = random.choice([1, 7, 11, 64]), random.integers(128)
        events += [
            (tick, mido.Message("control_change", channel=channel, control=control, value=value)),
            (tick, mido.Message("pitchwheel", channel=channel, pitch=value)),
        ]
    for onset, length, pitch in notes:
        key = {"channel": channel, "note": pitch}
        events.append((onset, mido.Message("note_on", velocity=random.integers(30, 128), **key)))
        events.append(
            (onset + length, mido.Message("note_off", velocity=random.integers(128), **key))
        )
    return events


def band(seed):
    """A lead, its doublings, up to 13 other parts and drums, in any order of tracks."""
    random = np.random.default_rng(seed)
    onsets = np.sort(random.choice(32, 20, replace=False)) * 240
    tune = list(zip(onsets, [230] * 20, SCALE[random.integers(0, 10, 20)], strict=True))
    parts = {"Lead": tune}
    for number, octave in enumerate(random.choice([-24, -12, 0, 12], random.integers(3))):
        parts[f"Double {number}"] = [(onset, 200, pitch + octave) for onset, _, pitch in tune]
    for number in range(random.integers(1, 13)):
        step = random.choice([480, 960, 1920])
        parts[f"Part {number}"] = [
            (onset + random.integers(10), step - 20, pitch)
            for onset in range(0, 16 * 480, step)
            for pitch in random.choice(SCALE - 12, random.integers(1, 4), replace=False)
        ]
    channels = random.permutation([n for n in range(16) if n != 9])
    tracks = [
        timed_track(name, player(random, channel, notes))
        for channel, (name, notes) in zip(channels, parts.items(), strict=False)
    ]
    hits = [(n * 240, 60, random.choice([36, 38, 42])) for n in range(32)]
    tracks.append(timed_track("Drums", player(random, 9, hits)))
    song = [(n * 1920, mido.MetaMessage("set_tempo", tempo=500_000 + n)) for n in range(4)]
    song += [(onset, mido.MetaMessage("lyrics", text="la")) for onset in onsets]
    tracks = [timed_track("Song", song), *(tracks[n] for n in random.permutation(len(tracks)))]
    data = io.BytesIO()
    mido.MidiFile(tracks=tracks).save(file=data)
    return data.getvalue()


def by_track(data):
    tracks = {}
    for track in mido.MidiFile(file=io.BytesIO(data)).tracks:
        ticks = np.cumsum([message.time for message in track]).tolist()
        timed = (message.copy(time=tick) for message, tick in zip(track, ticks, strict=True))
        tracks[track.name] = [message for message in timed if message.type != "end_of_track"]
    return tracks


def before_and_after(job, seed, **options):
    data = band(seed)
    result = ENGINE.run(job, parse_clip(data), Options(seed=seed, **options))
    return by_track(data), by_track(clip_file(result))


def bag(messages, *left_out):
    return Counter(str(message) for message in messages if message.type not in left_out)


def struck(messages):
    return np.array([(m.time, m.note) for m in messages if m.type == "note_on"])


@pytest.mark.parametrize("seed", range(8))
def test_vary_changes_only_the_tune_and_its_doublings(seed):
    before, after = before_and_after("vary", seed, amount=0.7)
    assert list(before) == list(after)
    assert not np.array_equal(struck(before["Lead"]), struck(after["Lead"]))
    for name in before:
        if name == "Lead" or name.startswith("Double"):
            interval = struck(before[name])[0] - struck(before["Lead"])[0]
            assert np.array_equal(struck(after[name]), struck(after["Lead"]) + interval)
            assert bag(before[name], "note_on", "note_off") == bag(
                after[name], "note_on", "note_off"
            )
            assert len({m.channel for m in before[name][1:] + after[name][1:]}) == 1
        else:
            assert bag(before[name]) == bag(after[name])


@pytest.mark.parametrize("seed", range(6))
def test_transfer_leaves_the_drums_the_kept_track_and_the_words(seed):
    style = ("bach", "pop", "folk")[seed % 3]
    before, after = before_and_after(
        "transfer", seed, style=style, keep=("Part 0",), amount=1 - seed % 2 / 2
    )
    channels = {name: {m.channel for m in track if not m.is_meta} for name, track in after.items()}
    assert max(Counter(channel for own in channels.values() for channel in own).values()) == 1
    for name in ("Drums", "Part 0"):
        assert bag(before[name]) == bag(after[name])
    first = next(iter(after.values()))
    assert bag(before["Song"], "track_name") <= bag(first)


@pytest.mark.parametrize(("seed", "style"), [(0, "jazz"), (1, "pop"), (2, "drums")])
def test_dynamics_changes_only_velocities(seed, style):
    before, after = before_and_after("dynamics", seed, style=style)
    for name, track in before.items():
        flat = [
            [m.copy(velocity=1) if m.type == "note_on" else m for m in t]
            for t in (track, after[name])
        ]
        assert flat[0] == flat[1]
        if name != "Song":
            assert (track != after[name]) == ((name == "Drums") == (style == "drums"))
