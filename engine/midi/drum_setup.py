"""Which channels a file's GS, XG or GM2 set-up gives to drums, or takes from them."""

import re

from stylebridge.engine.music.events import DRUM_CHANNEL, SYSEX, Events

# A part's parameter: its part, address and value.
_GS_PART = re.compile(rb"\x41.\x42\x12\x40([\x10-\x2f])(.)(.)", re.DOTALL)
_XG_PART = re.compile(rb"\x43[\x10-\x1f]\x4c\x08([\x00-\x0f])(.)(.)", re.DOTALL)
_XG_ON = re.compile(rb"\x43[\x10-\x1f]\x4c\x00\x00\x7e")
_GS_RHYTHM_PART, _XG_PART_MODE = 0x15, 0x07
_GS_CHANNELS = (DRUM_CHANNEL, *range(DRUM_CHANNEL), *range(DRUM_CHANNEL + 1, 16))
_GM2_KITS, _GM2_PITCHED, _XG_KITS = 120, 121, (126, 127)


class DrumSetup:
    def __init__(self, events: Events) -> None:
        """Also gives each SysEx that sets a part's sound that part's channel."""
        self._modes: dict[tuple[int, int], bool] = {}
        self._is_xg = False
        table = events.table
        found = (table["status"] == SYSEX).nonzero()[0]
        found = found[table["time"][found].argsort(kind="stable")]
        rows = table[found][["body", "port"]].tolist()
        for row, (index, port) in zip(found.tolist(), rows, strict=True):
            body = events.bodies[index]
            self._is_xg |= bool(_XG_ON.match(body))
            if match := _GS_PART.match(body):
                part, address, value = b"".join(match.groups())
                channel = _GS_CHANNELS[part & 15]
                is_mode = part < 0x20 and address == _GS_RHYTHM_PART
            elif match := _XG_PART.match(body):
                channel, address, value = b"".join(match.groups())
                is_mode = address == _XG_PART_MODE
            else:
                continue
            if is_mode:
                self._modes[port, channel] = value > 0
            else:
                table["channel"][row] = channel

    @property
    def kit_channels(self) -> frozenset[int]:
        return frozenset(
            channel for (port, channel), kit in self._modes.items() if kit and not port
        )

    def says(self, port: int, channel: int, bank: int | None) -> bool | None:
        """Whether a part is drums, or None where the set-up is silent."""
        if bank == _GM2_KITS or (bank in _XG_KITS and self._is_xg):
            return True
        return self._modes.get((port, channel), False if bank == _GM2_PITCHED else None)

    @staticmethod
    def hints(bank: int | None) -> bool:
        """Outside XG these banks can also be Roland's older pitched sounds."""
        return bank in _XG_KITS
