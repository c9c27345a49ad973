"""When a file's events happen, in the clip's ticks, and its tempo and metres."""

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.midi.events import END_OF_TRACK, TEMPO, TIME_SIGNATURE, Smf
from stylebridge.engine.music.clip import BEAT, MAX_BARS, Floats, Metre

_USUAL_BEAT = 500_000  # microseconds


def event_times(smf: Smf) -> Floats:
    ticks = smf.events["tick"].astype(float)
    if smf.file_type == 2:  # its tracks are patterns, played one after another
        lengths = ticks[smf.is_meta(END_OF_TRACK)]
        ticks += (lengths.cumsum() - lengths)[smf.events["track"]]
    if smf.division > 0:
        return ticks * BEAT / smf.division
    frames = -(smf.division >> 8)
    ticks *= 1e6 / ((29.97 if frames == 29 else frames) * (smf.division & 255))
    # Timed in seconds, so the beats are where its tempos would put them.
    starts, tempos = _tempos(smf, ticks)
    beats = np.append(0, (np.diff(starts) / tempos[:-1]).cumsum())
    which = starts.searchsorted(ticks, "right") - 1
    return (beats[which] + (ticks - starts[which]) / tempos[which]) * BEAT


def main_tempo(smf: Smf, times: Floats, end: float) -> float:
    """The median tempo, weighted by beats."""
    starts, tempos = _tempos(smf, times)
    ranked = tempos.argsort(kind="stable")
    spans = np.diff(np.minimum(starts, end), append=end)[ranked].cumsum()
    return float(np.clip(60e6 / tempos[ranked[spans.searchsorted(spans[-1] / 2)]], 1, 2000))


def metres(smf: Smf, times: Floats, end: float) -> tuple[Metre, ...]:
    """Impossible time signatures, such as 0/4, are passed over."""
    found = {0: Metre()}
    for index, body in smf.metas(TIME_SIGNATURE):
        if len(body) >= 2 and body[0] and body[1] <= 6 and times[index] <= end:
            onset = round(times[index])
            found[onset] = Metre(body[0], 1 << body[1], onset)
            if len(found) > MAX_BARS:
                raise StylebridgeError("too_large", f"It has over {MAX_BARS:,} bars. Split it.")
    return tuple(found[onset] for onset in sorted(found))


def _tempos(smf: Smf, times: Floats) -> tuple[Floats, Floats]:
    """When each tempo starts, and its microseconds a beat. Of several at once, the last holds."""
    changes = {0.0: _USUAL_BEAT}
    for index, body in smf.metas(TEMPO):
        if len(body) >= 3 and (tempo := int.from_bytes(body[:3])):
            changes[times[index]] = tempo
    starts, tempos = np.array(sorted(changes.items())).T
    return starts, tempos
