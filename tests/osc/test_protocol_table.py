import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from osc_peer import assert_within_limits
from pythonosc.osc_bundle_builder import OscBundleBuilder
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg

from stylebridge.bridge import reference
from stylebridge.bridge.osc import protocol
from stylebridge.bridge.osc.packets import decode, encode
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music import clip as notes

ROOT = Path(__file__).parents[2]
MESSAGES = [*protocol.REQUESTS.values(), *protocol.REPLIES.values()]


def values_of(field):
    if field.choices:
        return st.sampled_from(field.choices)
    if field.repeats:
        return st.tuples(st.sampled_from(["Pad", "2"]), st.just("Strings"))
    if field.kind == "s":
        texts = st.text(st.characters(min_codepoint=1, codec="utf-8"), max_size=8)
        return texts.map(str.lower) if field.caseless else texts
    if field.kind in "i*":
        return st.integers(field.low, field.high)
    return st.floats(field.low, min(field.high, 1 << 24), width=32)


@given(st.sampled_from(MESSAGES), st.data())
def test_every_message_survives_the_wire_and_python_osc_agrees(message, data):
    values = {f.name: data.draw(values_of(f)) for f in (*message.fields, *message.options)}
    values["rows"] = [data.draw(values_of(field)) for field in message.row * 3]
    datagram = encode(message, **values)
    [received] = decode(datagram)
    assert received.read(message) == values
    assert datagram == build_msg(message.address, message.write(values)).dgram
    assert_within_limits(datagram)


@given(st.sampled_from(MESSAGES), st.lists(st.integers() | st.floats() | st.text(max_size=6)))
def test_any_arguments_are_read_or_refused_with_a_listed_code(message, arguments):
    try:
        assert set(message.read(arguments)) >= {field.name for field in message.fields}
    except StylebridgeError as error:
        assert error.code in protocol.ERRORS


def test_a_message_cut_anywhere_after_its_address_is_refused():
    message = protocol.REQUESTS["live/set"]
    datagram = encode(message, id=1, port=0, style="pop", amount=0.5)
    for size in range(len(message.address), len(datagram)):
        with pytest.raises(StylebridgeError):
            next(decode(datagram[:size])).read(message)


def test_nested_bundles_give_their_messages_in_order():
    inner, outer = OscBundleBuilder(0), OscBundleBuilder(2e9)
    inner.add_content(build_msg("/b", [2]))
    for content in (build_msg("/a", ["one"]), inner.build(), build_msg("/c", [3.0])):
        outer.add_content(content)
    found = [(each.address, each.arguments) for each in decode(outer.build().dgram)]
    assert found == [("/a", ["one"]), ("/b", [2]), ("/c", [3.0])]


def test_a_full_chunk_fits_a_datagram():
    rows = [1] * 5 * protocol.CHUNK_ROWS
    datagram = encode(protocol.REQUESTS["notes"], id=1, port=0, ticket=1, index=0, rows=rows)
    assert len(OscMessage(datagram).params) == 244
    assert_within_limits(datagram)


def test_the_protocol_has_the_units_and_limits_of_the_engine():
    ours = protocol.TICKS_PER_BEAT, protocol.MAX_BEATS, protocol.MAX_NOTES
    assert ours == (notes.BEAT, notes.MAX_BEATS, notes.MAX_NOTES)


def test_the_files_that_follow_the_tables_are_current():
    for path, text in reference.written(ROOT).items():
        assert path.read_text("utf-8") == text, f"run: {reference.COMMAND}"


def test_neither_the_protocol_nor_help_imports_anything_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "stylebridge.bridge", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "stylebridge.bridge.osc.protocol" in imports
    assert not re.search(r"\b(numpy|onnxruntime|mido|rtmidi|torch)\b", imports)
