"""Drives host/, the stand-in for Live and Max that runs the shipped device under Node."""

import json
import re
import subprocess
from functools import partial
from pathlib import Path

from stylebridge.max4live import DEVICE

HOST = Path(__file__).with_name("host") / "main.js"
TIMEOUT_TICKS = 17  # the device gives up on a question at this tick

# Accounts of the LiveAPI differ by version and by JavaScript engine. The device must suit both.
QUIRKS = {
    "older": {"idAs": "string", "notesAs": "string", "deletedKeepsId": False, "floats": True},
    "newer": {"idAs": "number", "notesAs": "object", "deletedKeepsId": True, "floats": False},
}
QUIRKS["newer"]["cordsReversed"] = True

C_MAJOR = {"scale_mode": 1, "root_note": 0, "scale_intervals": [0, 2, 4, 5, 7, 9, 11]}
A_MINOR = {"scale_mode": 1, "root_note": 9, "scale_intervals": [0, 2, 3, 5, 7, 8, 10]}
REGION = ("looping", "loop_start", "loop_end", "start_marker", "end_marker")

# The first line of "Ode to Joy": pitch and length in beats.
ODE = [(64, 1), (64, 1), (65, 1), (67, 1), (67, 1), (65, 1), (64, 1), (62, 1)]
ODE += [(60, 1), (60, 1), (62, 1), (64, 1), (64, 1.5), (62, 0.5), (62, 2)]


def unfreeze():
    """The shipped device's files by name, each as the fields of its entry and its `bytes`."""

    def records(raw):
        while raw:
            size = int.from_bytes(raw[4:8])
            yield raw[:4].decode(), raw[8:size]
            raw = raw[size:]

    payload = DEVICE.read_bytes()[32:]
    directory = dict(records(payload[int.from_bytes(payload[12:16]) :]))["dlst"]
    files = {}
    for _, entry in records(directory):
        fields = dict(records(entry))
        start, size = (int.from_bytes(fields[tag]) for tag in ("of32", "sz32"))
        files[fields["fnam"].rstrip(b"\0").decode()] = fields | {"bytes": payload[start:][:size]}
    return files


def read_patcher():
    return json.loads(unfreeze()[DEVICE.name]["bytes"].removesuffix(b"\0"))["patcher"]


def note(pitch, start, duration=1, **more):
    return {"pitch": pitch, "start_time": start, "duration": duration, **more}


def tune(start=0, shift=0, **more):
    notes = []
    for pitch, length in ODE:
        notes.append(note(pitch + shift, start, length, **more))
        start += length
    return notes


def played(clip):
    return [(each["pitch"], each["start_time"], each["velocity"]) for each in clip["notes"]]


class Live:
    """A Set. Its other methods, such as `addTrack`, are those of host/live_set.js."""

    def __init__(self, quirks="older", **options):
        self.quirks = QUIRKS[quirks]
        self.devices = []
        self._node = subprocess.Popen(
            ["node", HOST, json.dumps(options)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def call(self, target, method, *arguments):
        print(json.dumps([target, method, *arguments]), file=self._node.stdin, flush=True)
        return json.loads(self._node.stdout.readline())

    def __getattr__(self, method):
        return partial(self.call, "set", method)

    def add_clip(self, track, scene=0, notes=None, beats=16, **properties):
        """Add a clip, by default the tune, and select it."""
        clip = {"name": "Ode", "loop_end": beats, "end_marker": beats, **properties}
        clip_id = self.addClip(track, scene, clip | {"notes": tune() if notes is None else notes})
        self.select(clip_id)
        return clip_id

    def names(self, track):
        return [clip and clip["name"] for clip in self.slots(track)]

    def add_device(self, track, port, saved=None, cable=None, file=DEVICE, **quirks):
        index = self.call("host", "addDevice", str(file), track, port, self.quirks | quirks)
        device = Device(self, index)
        self.devices.append(device)
        device.cable(cable or {})
        device.load({"Engine Port": port, **(saved or {})})
        return device

    def close(self):
        self._node.kill()
        self._node.communicate()


class Device:
    """A loaded device; see host/device.js. Its clock moves only when a test calls `wait`."""

    def __init__(self, live, index):
        self._call = partial(live.call, index)

    def __getattr__(self, method):
        return partial(self._call, method)

    def text(self, box):
        return self.shown()[box]["text"]

    def choice(self, menu):
        state = self.shown()[menu]
        return state["items"][state["value"]]

    def press(self, button):
        """Click it. Returns the status line, up to what the engine says that it heard."""
        self.operate(f"{button} Button", 1)
        return self.outcome()

    def outcome(self):
        return re.split(r" (?:Tune:|Key:|The top line is new)", self.text("status"))[0]

    def press_key(self, button, momentary=False):
        """Press what is mapped to a button of the Map tab."""
        self.pressMapped(button, momentary)
        return self.text("status")

    def wait(self, ticks):
        for _ in range(ticks):
            self.tick()

    def press_and_hold(self, button, at="run"):
        """Press, and stop the request on its way until `release`."""
        self.cable({"holding": f"/stylebridge/{at}"})
        assert self.press(button).startswith("Sending")

    def release(self):
        self.cable({"holding": None})
        return self.outcome()

    def sent(self, name):
        """The arguments, after id and port, of each message of one kind."""
        return [m[3:] for m in self.record()["sent"] if m[0] == f"/stylebridge/{name}"]

    def requests(self):
        return [
            {"job": job, "style": style, **dict(zip(options[::2], options[1::2], strict=True))}
            for job, style, _, *options in self.sent("open")
        ]

    def last_request(self):
        return self.requests()[-1]
