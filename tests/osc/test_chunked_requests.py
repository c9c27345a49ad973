from dataclasses import replace

import numpy as np
import pytest
from osc_peer import TUNE, Peer

from stylebridge.bridge.bench.material import tune
from stylebridge.bridge.osc import protocol
from stylebridge.bridge.osc.client import Client
from stylebridge.bridge.osc.clips import note_rows
from stylebridge.bridge.osc.packets import split
from stylebridge.bridge.osc.tickets import Rates, Tickets
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.clip import BEAT, Clip, Metre, make_notes
from stylebridge.engine.music.key import Key
from stylebridge.engine.options import Options

NOTE = [60, 0, 960, 90, 0]


def clip_of(bars, seed=0):
    return tune(np.random.default_rng(seed), bars)


def test_everything_about_a_clip_reaches_the_arranger(client, local):
    metres = (Metre(3, 4), Metre(7, 8, 7 * BEAT), Metre(4, 4, 14 * BEAT))
    clip = replace(clip_of(8), metres=metres, key=Key(3, True), pickup=BEAT, loop=True, tempo=97.3)
    clip.notes["voice"] = clip.notes["pitch"] < 66
    options = Options("bach:0.7,pop:0.3", 0.7, 12345, "melody")
    remote, here = (
        client.run_on_part("transfer", clip, options),
        local.run_on_part("transfer", clip, options),
    )
    assert remote.notes.tolist() == here.notes.tolist()
    assert (remote.length, remote.tracks) == (here.length, here.tracks)


def test_triplets_at_bar_500_come_back_exact(client):
    notes = make_notes(
        499 * 4 * BEAT + np.arange(12) * BEAT // 3, BEAT // 3, 72 + np.arange(12) % 3
    )
    result = client.run_on_part("transfer", Clip(notes, 500 * 4 * BEAT), Options("folk")).notes
    assert sorted(result["onset"][result["voice"] == 0]) == notes["onset"].tolist()


def test_two_clients_with_one_id_never_cross(engine, peer):
    with Peer(engine.port) as other:
        tickets = {
            p: p.ask("open", 1, 0, "dynamics", "jazz", 1, "amount", 0)[2] for p in (peer, other)
        }
        assert other.ask("notes", 1, 0, tickets[peer], 0, *NOTE)[2] == "unknown_ticket"
        for each, velocity in ((peer, 11), (other, 22)):
            each.ask("notes", 1, 0, tickets[each], 0, 60, 0, 960, velocity, 0)
        for each, velocity in ((peer, 11), (other, 22)):
            assert each.ask("run", 1, 0, tickets[each])[0] == "result"
            assert each.ask("fetch", 1, 0, tickets[each], 0)[-1] == velocity


def test_steps_out_of_order_are_named_and_can_be_made_good(peer):
    ticket = peer.ask("open", 1, 0, "dynamics", "jazz", 2)[2]
    assert peer.ask("notes", 1, 0, ticket, 1, *NOTE) == ["ack", 1, ticket, 1]
    assert peer.ask("notes", 1, 0, ticket, 2, *NOTE)[2] == "bad_value"
    assert peer.ask("notes", 1, 0, ticket, 0, *NOTE * 49)[2] == "too_large"
    assert peer.ask("fetch", 1, 0, ticket, 0)[2] == "incomplete"
    assert "Chunk 0" in peer.ask("run", 1, 0, ticket)[3]
    peer.ask("notes", 1, 0, ticket, 0, *NOTE)
    assert peer.ask("run", 1, 0, ticket) == ["result", 1, ticket, 1, 2, 960]
    assert peer.ask("run", 1, 0, ticket) == ["result", 1, ticket, 1, 2, 960]
    assert peer.ask("fetch", 1, 0, ticket, 1)[2] == "bad_value"
    assert peer.ask("close", 1, 0, ticket) == ["closed", 1, ticket]
    assert peer.ask("run", 1, 0, ticket)[2] == "unknown_ticket"


def test_run_can_bring_the_first_chunks_with_it(peer):
    ticket = peer.ask("open", 1, 0, "dynamics", "jazz", 1, "amount", 0)[2]
    peer.ask("notes", 1, 0, ticket, 0, *NOTE)
    assert peer.ask("run", 1, 0, ticket, "fetch", 16)[0] == "result"
    assert peer.receive() == ["chunk", 1, ticket, 0, 90]
    assert peer.ask("close", 1, 0, ticket)[0] == "closed"


def test_the_client_leaves_no_ticket_open(client):
    before = client.ask("status")["requests"]
    client.run("dynamics", clip_of(1), Options("jazz"))
    with pytest.raises(StylebridgeError, match="polka"):
        client.run("dynamics", clip_of(1), Options("polka"))
    assert client.ask("status")["requests"] <= before


def test_a_long_job_holds_up_neither_status_nor_a_short_job(start_engine):
    chunks = split(note_rows(clip_of(2000).notes), 5 * protocol.CHUNK_ROWS)
    with Peer(start_engine().port) as peer:
        ticket = peer.ask("open", 1, 0, "transfer", "bach", len(chunks))[2]
        for index, rows in enumerate(chunks):
            peer.ask("notes", 1, 0, ticket, index, *rows)
        peer.send("run", 1, 0, ticket)
        assert peer.ask("status", 2, 0)[0] == "status"
        assert peer.ask("transfer", 3, 0, "bach", *TUNE)[0] == "arrangement"
        assert peer.ask("run", 1, 0, ticket)[0] == "working"


def test_a_client_with_too_many_requests_is_refused_alone(start_engine):
    engine = start_engine()
    with Peer(engine.port) as greedy, Peer(engine.port) as modest:
        assert greedy.ask("open", 0, 0, "transfer", "bach", 10**6)[2] == "too_large"
        for number in range(protocol.MAX_OPEN_PER_CLIENT):
            assert greedy.ask("open", number, 0, "transfer", "bach", 1)[0] == "opened"
        assert greedy.ask("open", 99, 0, "transfer", "bach", 1)[2] == "busy"
        assert modest.ask("dynamics", 1, 0, "jazz", *TUNE)[0] == "velocities"


def test_the_tickets_of_silent_clients_expire():
    now = 0
    tickets, client = Tickets(lambda: now), ("127.0.0.1", 1)
    alive = tickets.open(client, {"id": 1, "chunks": 1}, 1)
    tickets.open(client, {"id": 2, "chunks": 1}, 1)
    now = protocol.EXPIRY_SECONDS
    tickets.find(client, {"id": 1, "ticket": alive.number})
    now += 1
    tickets.expire()
    assert tickets.count() == 1
    assert tickets.find(client, {"id": 1, "ticket": alive.number}) is alive


def test_the_chunks_held_for_all_clients_are_limited():
    tickets, request = Tickets(lambda: 0), {"id": 1, "chunks": protocol.MAX_CHUNKS}
    for port in range(protocol.MAX_HELD_CHUNKS // protocol.MAX_CHUNKS):
        tickets.open(("127.0.0.1", port), request, protocol.MAX_CHUNKS)
    with pytest.raises(StylebridgeError, match="too many"):
        tickets.open(("127.0.0.1", 99), request, protocol.MAX_CHUNKS)


def test_the_rate_is_limited_for_each_client_and_second():
    rates = Rates()
    for _ in range(protocol.MESSAGES_PER_SECOND):
        rates.count(("127.0.0.1", 1))
    rates.count(("127.0.0.1", 2))
    with pytest.raises(StylebridgeError, match="a second"):
        rates.count(("127.0.0.1", 1))
    rates.reset()
    rates.count(("127.0.0.1", 1))


def test_the_client_gives_up_on_silence(peer):
    with (
        Client(peer.port, patience=0.2) as client,
        pytest.raises(StylebridgeError, match="No engine"),
    ):
        client.ask("hello")
