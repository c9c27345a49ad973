"""Memory that the engine keeps and its live process writes, so that it outlasts a crash.

`multiprocessing.shared_memory` would start a third process to watch over it.
"""

import mmap
import secrets
import sys
import tempfile

SIZE = 1 << 13


class SharedMemory:
    """The engine's end. A child needs `name`, and to inherit `descriptors`."""

    def __init__(self) -> None:
        self.descriptors: tuple[int, ...] = ()
        if sys.platform == "win32":
            self.name = f"stylebridge-{secrets.token_hex(8)}"
            self._mapping = open_memory(self.name)
        else:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            self._file.truncate(SIZE)
            self.name, self.descriptors = str(self._file.fileno()), (self._file.fileno(),)


def open_memory(name: str) -> mmap.mmap:
    if sys.platform == "win32":
        return mmap.mmap(-1, SIZE, name)
    return mmap.mmap(int(name), SIZE)
