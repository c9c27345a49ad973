"""A plain pass-through, to time the engine against. Its argument is the wiring."""

import json
import os
import sys

from stylebridge.bridge.midi.ports import Ports, open_clients
from stylebridge.bridge.midi.state import Wiring

if __name__ == "__main__":
    wiring = Wiring(**json.loads(sys.argv[1]))
    ports = Ports(wiring, open_clients(wiring.api))
    print(ports.tend(ports.send, lambda: None).midi, flush=True)
    sys.stdin.read()
    ports.close()
    os._exit(0)
