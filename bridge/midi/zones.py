"""MPE zones, in which one player's notes are spread over many channels."""

from dataclasses import replace

from stylebridge.bridge.midi.messages import (
    CHANNELS,
    DATA_ENTRY,
    DRUM_CHANNEL,
    NRPN_HIGH,
    NRPN_LOW,
    RPN_HIGH,
    RPN_LOW,
)
from stylebridge.bridge.midi.state import Settings

_LOWER, _UPPER = CHANNELS[0], CHANNELS[-1]  # each zone's manager channel
_PITCHED = [channel for channel in CHANNELS if channel != DRUM_CHANNEL]
_MPE_CONFIGURATION = {RPN_HIGH: 0, RPN_LOW: 6}


def part_of(channel: int, settings: Settings) -> int:
    """The channel that stands for whoever plays on this one."""
    if settings.lower_zone and channel <= _LOWER + settings.lower_zone:
        return _LOWER
    if settings.upper_zone and channel >= _UPPER - settings.upper_zone:
        return _UPPER
    return channel


def voice_channel(part: int, voice: int, settings: Settings) -> int:
    """Voice 0 is the tune. If each voice has a channel they count up from its, past the drums'.
    But an MPE zone's channels belong to single notes, so there all take the zone's own."""
    in_zone = (part == _LOWER and settings.lower_zone) or (part == _UPPER and settings.upper_zone)
    if not settings.channels or in_zone:
        return part
    return _PITCHED[(_PITCHED.index(part) + voice) % len(_PITCHED)]


class ZoneListener:
    """Follows the MPE Configuration Message: registered parameter 6 on channel 1 or 16."""

    def __init__(self) -> None:
        self._selected: dict[int, dict[int, int]] = {_LOWER: {}, _UPPER: {}}

    def hear(self, channel: int, control: int, value: int, settings: Settings) -> Settings:
        selected = self._selected.get(channel)
        if selected is None:
            return settings
        if control in (RPN_HIGH, RPN_LOW):
            selected[control] = value
        elif control in (NRPN_HIGH, NRPN_LOW):
            selected.clear()
        elif control == DATA_ENTRY and selected == _MPE_CONFIGURATION:
            members = min(value, 15)
            room = max(14 - members, 0) if members else 15  # the newer zone takes what it needs
            if channel == _LOWER:
                return replace(
                    settings, lower_zone=members, upper_zone=min(settings.upper_zone, room)
                )
            return replace(settings, upper_zone=members, lower_zone=min(settings.lower_zone, room))
        return settings
