"""An engine that says what a test tells it to: for states that the real one cannot be put in."""

import socketserver
import threading

from pythonosc.osc_message import OscMessage

from stylebridge.bridge.osc import packets, protocol
from stylebridge.max4live.panel import FIRST_STYLES, MENUS


def _first_release_error(job, style, _, *options):
    """What the first release said to a request that it did not know."""
    if job not in MENUS:
        return "bad_value", f"{job!r} is not a job. Use one of: transfer, dynamics, live."
    for option in {"model", "temperature"}.intersection(options[::2]):
        return "bad_message", f"There is no option {option!r}. Use one of: amount, seed, role."
    if style == "drums":
        return "drums", "This clip holds only drums. Choose one with pitched notes."
    return None


class ScriptedEngine(socketserver.UDPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.port = self.server_address[1]
        self.hello = {"protocol": protocol.VERSION, "instance": 7, "release": "0.3.0"}
        self.styles = {job: FIRST_STYLES[job] for job in MENUS}
        self.first_release = False
        self.status = {
            **{field.name: 0 for field in protocol.REPLIES["status"].fields[1:]},
            **{"instance": 7, "midi": "open", "style": "jazz", "amount": 1.0, "sentence": ""},
            **{"input": "Stylebridge In", "output": "Stylebridge Out"},
        }
        self.arrangement = []  # rows of pitch, start, length, velocity and voice
        self.voices = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def finish_request(self, request, client_address):
        message = OscMessage(request[0])
        request_id, port, *arguments = message.params
        name, values = self._answer(message.address.removeprefix(protocol.PREFIX), arguments)
        reply = packets.encode(protocol.REPLIES[name], id=int(request_id), **values)
        self.socket.sendto(reply, ("127.0.0.1", int(port)))

    def _answer(self, name, arguments):
        if name == "styles":
            job = arguments[0]
            return name, {"job": job, "rows": self.styles[job]}
        if name == "open" and self.first_release and (error := _first_release_error(*arguments)):
            return "error", dict(zip(("code", "sentence"), error, strict=True))
        values = [value for row in self.arrangement for value in row]
        return {
            "hello": ("hello", self.hello),
            "status": ("status", self.status),
            "live/set": ("status", self.status),
            "open": ("opened", {"ticket": 1}),
            "notes": ("ack", {"ticket": 1, "index": 0}),
            "run": (
                "result",
                {"ticket": 1, "chunks": 1, "notes": 0, "length": 0, "rows": self.voices},
            ),
            "tracks": ("ack", {"ticket": 1, "index": 1}),
            "summary": ("summary", {"ticket": 1, "text": ""}),
            "fetch": ("chunk", {"ticket": 1, "index": 0, "rows": values}),
            "close": ("closed", {"ticket": 1}),
        }[name]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
