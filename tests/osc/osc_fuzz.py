"""Seeded fuzzing of a server whose socket is two queues, so that no datagram leaves the process."""

import random
import threading
from queue import Empty, SimpleQueue

from osc_peer import assert_within_limits
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg

from stylebridge.bridge.midi.link import LiveLink
from stylebridge.bridge.midi.state import Settings
from stylebridge.bridge.osc import protocol
from stylebridge.bridge.osc.packets import decode
from stylebridge.bridge.osc.server import Server

WORDS = {
    "style": ["bach", "pop", "folk", "ragtime", "jazz", "drums", "bach:0.5,pop:0.5", "quartet"],
    "model": ["auto", "auto", "vae", "g2"],
    "metre": ["4/4", "3/4", "6/8", "7/8", "1/64", "255/1", "5/16", "1/4"],
    "key": ["auto", "Eb", "F#m", "D dorian"],
    "chords": ["C", "Dm7 | N.C.", "H7"],
    "bars": ["1", "1-2", "9"],
    "lock": ["bass", "2"],
    "capture": ["off", "pop"],
    **dict.fromkeys(("melody", "keep"), ("1", "2", "Lead")),
    **dict.fromkeys(("name", "text"), ("Lead", "fermata", "", "♪" * 200)),
}
RARE = ("drums", "live", "melody", "keep", "chords", "bars", "lock", "target_from")  # often refused
ODD = [
    "",
    "\x1b[2J",
    "é" * 99,
    "a:",
    "bach:nan",
    "bach:1e999,pop:-1",
    "0/0",
    "٣/٤",
    "%s{0}",
    "../x",
]
ODD += [-1, 0, 1, 0.5, 1e-30, 1e30, 2**31 - 1, 2**40, float("nan"), float("inf"), True, b"blob"]


class Wire:
    def __init__(self, engine):
        self._in, self._out = SimpleQueue(), SimpleQueue()
        server = Server(self, engine, LiveLink(Settings()))
        threading.Thread(target=server.serve, daemon=True).start()

    def settimeout(self, _):
        pass

    def recvfrom(self, _):
        return self._in.get(), ("127.0.0.1", 1)

    def sendto(self, datagram, _):
        self._out.put(datagram)

    def send(self, datagram):
        self._in.put(datagram)

    def ask(self, datagram, number):
        """The first reply with that id. Every reply is well formed, and none owns to a fault."""
        self.send(datagram)
        while True:
            try:
                reply = self._out.get(timeout=120)
            except Empty:
                raise AssertionError(f"No reply to {datagram!r}") from None
            assert_within_limits(reply)
            name = OscMessage(reply).address.removeprefix(protocol.REPLY_PREFIX)
            values = next(decode(reply)).read(protocol.REPLIES[name])
            assert values.get("code", "busy") in set(protocol.ERRORS) - {"internal"}, values
            if values["id"] == number:
                return name, values


class Fuzzer:
    def __init__(self, wire, seed):
        self.wire, self.random, self.id = wire, random.Random(seed), seed << 12
        self.log = []

    def value(self, field):
        """Mostly sound, so that requests reach the models, and often at an edge."""
        choice = self.random.choice
        if field.kind == "s":
            return choice(field.choices or WORDS[field.name.removeprefix("target_")])
        if field.name == "voice":
            return choice([0, 0, 0, 1, 2, field.high])
        if field.name == "protocol":
            return 1
        if field.name == "denominator":
            return choice([1, 4, 8, 64])
        if "beats" in field.about:
            return choice([0, 0.0001, 0.25, 1 / 3, 1, 1, 2, 3, 4, 9.5])
        if "ticks" in field.about:
            return choice([0, 1, 240, 320, 960, 960, 1920, 2880, 3840, 9121])
        low, high = field.low, min(field.high, 1 << 24)
        inside = (self.random.uniform if field.kind == "f" else self.random.randint)(low, high)
        return choice([low, high, inside, inside])

    def arguments(self, name, **given):
        message, random = protocol.REQUESTS[name], self.random
        found = [given[f.name] if f.name in given else self.value(f) for f in message.fields[2:]]
        for option in message.options:
            if random.random() < (0.03 if option.name in RARE else 0.15):
                found += [option.name, self.value(option)]
        found += [self.value(field) for field in message.row * random.choice([0, 1, 1, 2, 5, 20])]
        if found and random.random() < 0.1:
            found[random.randrange(len(found))] = random.choice(ODD)
        return found

    def ask(self, name, **given):
        self.log.append([name, self.id, 0, *self.arguments(name, **given)])
        return self.wire.ask(build_msg(protocol.PREFIX + name, self.log[-1][1:]).dgram, self.id)

    def one_message(self):
        self.id += 1
        name = self.random.choice([name for name in protocol.REQUESTS if name != "open"])
        return self.ask(name)[0]

    def chunked(self):
        """A whole request, with steps repeated, left out and out of turn."""
        self.id += 1
        count = self.random.randrange(5)
        last, opened = self.ask("open", chunks=count)
        kinds = ["notes", *self.random.choices(list(protocol.TABLES), k=4)][:count]
        steps = [*zip(kinds, range(count), strict=True), ("run", 0)]
        steps += [("summary", 0), ("details", 0), ("fetch", 0)]
        for _ in range(self.random.randrange(3)):
            stray = self.random.choice(["notes", "run", "fetch", "close"]), self.random.randrange(4)
            steps.insert(self.random.randrange(len(steps) + 1), stray)
        for name, index in steps if last == "opened" else ():
            last = self.ask(name, ticket=opened["ticket"], index=index)[0]
        if "ticket" in opened:
            close = build_msg("/stylebridge/close", [self.id, 0, opened["ticket"]])
            self.wire.ask(close.dgram, self.id)
        return last

    def damaged(self):
        """Bytes changed, cut or added anywhere, bare or in bundles. The server must live on."""
        random, name = self.random, self.random.choice(["hello", "dynamics", "notes", "live/note"])
        data = build_msg(protocol.PREFIX + name, [0, 0, *self.arguments(name)]).dgram
        for _ in range(random.choice([0, 0, 1, 3])):
            data = b"#bundle\0" + bytes(8) + (len(data).to_bytes(4) + data) * random.randint(1, 2)
        for _ in range(random.randint(1, 3)):
            at, size = random.randrange(len(data) + 1), random.choice([1, 1, 4, 999])
            data = data[:at] + random.randbytes(random.choice([0, 1, 1, 4])) + data[at + size :]
        self.log.append(data)
        self.wire.send(data)
        self.id += 1
        return self.ask("hello")[0]
