"""A bad network, on loopback."""

import random
import select
import socket
import threading
from collections import Counter
from contextlib import suppress
from typing import Self

from stylebridge.bridge.osc.packets import MAX_UDP_BYTES, Address


class Relay:
    """Carries one client's datagrams. Each way it drops a `share`, repeats one and delays one."""

    def __init__(self, engine_port: int, share: float, seed: int) -> None:
        self._front, self._back = (socket.socket(type=socket.SOCK_DGRAM) for _ in range(2))
        for each in (self._front, self._back):
            each.bind(("127.0.0.1", 0))
        self.port: int = self._front.getsockname()[1]
        self.counts = Counter[str]()
        self.largest = 0  # bytes in a datagram
        self.fuse: int | None = None  # after so many more datagrams, the client is dead
        self._engine, self._share = ("127.0.0.1", engine_port), share
        self._random, self._done = random.Random(seed), threading.Event()
        self._late: list[tuple[socket.socket, bytes, Address]] = []
        self._thread = threading.Thread(target=self._carry, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()
        self._front.close()
        self._back.close()

    def _carry(self) -> None:
        client = self._engine  # until the client has spoken, nothing comes for it
        while not self._done.is_set() and self.fuse != 0:
            for ready in select.select([self._front, self._back], [], [], 0.05)[0]:
                with suppress(ConnectionError):  # on Windows, from a port that has closed
                    datagram, source = ready.recvfrom(MAX_UDP_BYTES)
                    if ready is self._back:
                        self._mistreat(self._front, datagram, client)
                    else:
                        client = source
                        self._mistreat(self._back, datagram, self._engine)
                        self.fuse = self.fuse and self.fuse - 1

    def _mistreat(self, sender: socket.socket, datagram: bytes, target: Address) -> None:
        dropped, repeated, delayed = (self._random.random() < self._share for _ in range(3))
        self.counts.update(carried=1, dropped=dropped, repeated=repeated, reordered=delayed)
        self.largest = max(self.largest, len(datagram))
        self._late += [(sender, datagram, target)] * (0 if dropped else 1 + repeated)
        while self._late and not delayed:  # the last in is the first out
            sender, datagram, target = self._late.pop()
            sender.sendto(datagram, target)
