"""Returns a take's notes to the tracks of the clip that it was made from."""

from collections import defaultdict

import numpy as np

from stylebridge.engine.generate.parts import places, struck_by
from stylebridge.engine.models.arranger.tracks import one_key_at_a_time
from stylebridge.engine.music.clip import Notes, time_order


def seated(source: Notes, take: Notes) -> Notes:
    """`take`, whose tune is voice 0, with the voices of `source`.

    An accompanying note goes back where it was, and a new one where the old tune was at the time.
    """
    source, take = source[time_order(source)], take[time_order(take)]
    accompanying = np.flatnonzero(take["voice"])
    was, now = places(source), places(take[accompanying])
    soloist = np.bincount(source["voice"], ~np.isin(was, now)).argmax()
    waiting = defaultdict(list)
    # Of two notes in unison, the soloist's is claimed last.
    for note in np.argsort(source["voice"] != soloist, kind="stable").tolist():
        waiting[was[note], source["velocity"][note]].append(note)
    seats = np.full(len(take), -1)
    for note, place in zip(accompanying[::-1], now[::-1], strict=True):
        if found := waiting[place, take["velocity"][note]]:
            seats[note] = found.pop()
    tune = np.setdiff1d(np.arange(len(source)), seats)
    tune = tune if len(tune) else np.arange(len(source))
    take["voice"] = source["voice"][np.where(seats < 0, tune[struck_by(source[tune], take)], seats)]
    return one_key_at_a_time(take)
