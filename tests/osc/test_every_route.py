"""Each job and its options: in one message, in chunks and in this process."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from osc_peer import TUNE, Peer

from stylebridge.bridge.bench.material import tune
from stylebridge.bridge.osc import protocol
from stylebridge.bridge.osc.clips import note_rows_in_beats
from stylebridge.bridge.osc.request_writer import write_request
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import JOBS
from stylebridge.engine.music.clip import BEAT, Metre
from stylebridge.engine.music.key import Key
from stylebridge.engine.options import Options
from stylebridge.engine.styles.names import LONGEST
from stylebridge.engine.styles.store import MOST_STYLES

CLIP = replace(tune(np.random.default_rng(0), 4), key=Key(2), pickup=BEAT)
TARGET = replace(tune(np.random.default_rng(1), 3), metres=(Metre(3, 4),), pickup=2 * BEAT)
STYLE = Path(__file__).parents[1] / "styles" / "version-1.stylebridge"


def in_one_message(peer, job, options):
    """The rows of all the replies, each of which the peer holds to the limits of a datagram."""
    message, given = protocol.REQUESTS[job], write_request(JOBS[job], CLIP, options)[0]
    given |= {name: given[name] / BEAT for name in given if name.endswith(("length", "pickup"))}
    sides = [(CLIP, 0), (options.target, 1)] if job == "morph" else [(CLIP, 0)]
    notes = [
        [*note[:4], side][: len(message.row)]
        for clip, side in sides
        for note in np.reshape(note_rows_in_beats(clip.notes), (-1, 5)).tolist()
    ]
    rows = [value for note in notes for value in note]
    name, _, *first = peer.ask(job, *message.write(given | {"id": 1, "port": 0, "rows": rows}))
    assert name == message.reply, first
    if job == "classify":
        return first
    return first[2:] + [value for _ in range(1, first[1]) for value in peer.receive()[4:]]


@pytest.mark.parametrize(
    ("job", "options"),
    [
        ("generate", Options("bach", seed=3, temperature=1.1)),
        ("vary", Options("", 0.6, 4, temperature=0.3)),
        ("morph", Options("", 0.6, 5, target=TARGET)),
        ("transfer", Options("jazz", chords="D Bm | Em7 A7", density=0.8, swing=0.5)),
        ("transfer", Options("hymn", bars="2-3", no_melody=True)),
        ("transfer", Options("quartet", live=True)),
        ("perform", Options("jazz", 0.8, swing=0.7, pedal_as_lengths=True)),
        ("transfer", Options("folk", seed=6, model="vae", temperature=1.2)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_new_clip_is_the_same_by_every_route(peer, client, local, job, options):
    here, chunked = local.run_on_part(job, CLIP, options), client.run_on_part(job, CLIP, options)
    assert here.notes.tolist() != CLIP.notes.tolist()
    assert chunked.notes.tolist() == here.notes.tolist()
    assert (chunked.length, chunked.tracks) == (here.length, here.tracks)
    assert in_one_message(peer, job, options) == pytest.approx(note_rows_in_beats(here.notes))


def test_the_shares_are_the_same_by_every_route(peer, client, local):
    here, rows = local.run("classify", CLIP), in_one_message(peer, "classify", Options(""))
    assert list(client.run("classify", CLIP).items()) == list(here.items())
    assert (rows[::2], rows[1::2]) == (list(here), pytest.approx(list(here.values())))


def test_an_analysis_is_the_same_by_every_route(peer, client, local):
    here = local.run("analyse", CLIP)
    assert here["key"] == "D major"
    assert client.run("analyse", CLIP) == here
    assert json.loads("".join(in_one_message(peer, "analyse", Options()))) == here


def test_the_model_of_dynamics_is_the_same_by_every_route(peer, client, local):
    def velocities(engine, model):
        return engine.run("dynamics", CLIP, Options("jazz", model=model)).notes["velocity"].tolist()

    here = velocities(local, "g2")
    assert velocities(client, "g2") == here != velocities(local, "auto")
    assert in_one_message(peer, "dynamics", Options("jazz", model="g2")) == here


def test_the_temperature_changes_the_tune(peer):
    takes = [Options("folk", temperature=heat) for heat in (0.1, 2.0)]
    assert in_one_message(peer, "generate", takes[0]) != in_one_message(peer, "generate", takes[1])


@pytest.mark.parametrize(
    ("request_", "code", "named"),
    [
        (["generate", "polka"], "unknown_style", "bach"),
        (["generate", "bach", *TUNE], "bad_message", "too many"),
        (["generate", "bach", "metre", "255/1"], "bad_value", "bars"),
        (["generate", "bach", "metre", "4/0"], "bad_value", "metre"),
        (["generate", "bach", "temperature", 2.5], "bad_value", "temperature"),
        (["vary"], "empty", "no notes"),
        (["vary", "drums", 1, *TUNE], "drums", "drums"),
        (["vary", "bach", *TUNE], "bad_message", "option"),
        (["morph", 60, 0, 1, 90, 0], "empty", "morph into"),
        (["morph", 60, 0, 1, 90, 1], "empty", "no notes"),
        (["morph", 60, 0, 1, 90, 2], "bad_value", "target"),
        (["morph", "target_metre", "3/0", 60, 0, 1, 90, 0, 62, 0, 1, 90, 1], "bad_value", "metre"),
        (["classify"], "empty", "no notes"),
        (["transfer", "bach", "model", "g2", *TUNE], "bad_value", "arranger"),
        (["dynamics", "jazz", "model", "vae", *TUNE], "bad_value", "touch"),
        (["dynamics", "pop", "model", "g2", *TUNE], "unknown_style", "jazz"),
    ],
)
def test_a_bad_one_names_its_cause(peer, request_, code, named):
    reply = peer.ask(request_[0], 5, 0, *request_[1:])
    assert reply[:3] == ["error", 5, code]
    assert named in reply[3]


def test_a_chunked_morph_needs_a_target(client):
    with pytest.raises(StylebridgeError, match="morph into"):
        client.run_on_part("morph", CLIP, Options("", 0.5))


def test_replies_fit_a_datagram_with_hundreds_of_learned_styles(home, start_engine):
    home.mkdir(parents=True)
    first = Path(shutil.copy(STYLE, home / "first.stylebridge"))
    for number in range(300):
        (home / f"{number:s>{LONGEST}}.stylebridge").hardlink_to(first)
    with Peer(start_engine().port) as peer:
        for job in protocol.JOBS:
            assert len(peer.ask("styles", 1, 0, job)[3:]) > MOST_STYLES
        assert len(peer.ask("classify", 2, 0, *TUNE)[2:]) == 2 * protocol.MAX_CLASSES
        *_, last = peer.ask("transfer", 3, 0, "polka", *TUNE)[3].split(", ")
        assert (home / f"{last.removesuffix('...')}.stylebridge").exists()
