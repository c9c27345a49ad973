"""Where jobs run. One waits only for others of its size, and clients take turns."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from stylebridge.bridge.faults import as_error
from stylebridge.bridge.osc.packets import Address
from stylebridge.bridge.process_tuning import trim_heap
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.clip import BEAT, Clip, ends

LANE_BEATS = (64, 1024)  # up to 16 bars, up to 256, and longer
_NOTES_A_BEAT = 16  # a clip denser than this counts as a longer one


def lane_number(*clips: Clip) -> int:
    size = max(map(_beats, clips), default=0)
    return sum(size > limit for limit in LANE_BEATS)


def _beats(clip: Clip) -> float:
    beat = min(BEAT, *(metre.bar_ticks for metre in clip.metres))  # even a bar of 1/64 has one
    return max(
        clip.length / beat, int(ends(clip.notes).max()) / beat, len(clip.notes) / _NOTES_A_BEAT
    )


class Lane:
    """One thread. A job that is cancelled while it waits is let go at once, with its clip."""

    def __init__(self, long_jobs: bool = False) -> None:
        self._long_jobs = long_jobs
        self._changed = threading.Condition()
        self._waiting: dict[Address, dict[Future[Any], Callable[[], Any]]] = {}  # in turn
        threading.Thread(target=self._work, daemon=True).start()

    def submit(self, client: Address, work: Callable[[], Any]) -> Future[Any]:
        """The job fails only with a `StylebridgeError`."""
        job = Future[Any]()
        job.add_done_callback(partial(self._forget, client))
        with self._changed:
            self._waiting.setdefault(client, {})[job] = work
            self._changed.notify()
        return job

    def _forget(self, client: Address, job: Future[Any]) -> None:
        with self._changed:
            own = self._waiting.pop(client)
            del own[job]
            if own:
                self._waiting[client] = own  # behind everybody else

    def _work(self) -> None:
        while True:
            self._take_turn()
            if self._long_jobs:
                trim_heap()

    def _take_turn(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting)
            job, work = next(iter(next(iter(self._waiting.values())).items()))
        if job.cancelled() or not job.set_running_or_notify_cancel():
            return  # whoever cancelled it is about to take it away
        try:
            result = work()
        except Exception as error:
            # A new one, since a traceback would keep all the job's arrays until the ticket goes.
            job.set_exception(StylebridgeError(*as_error(error).args))
        else:
            job.set_result(result)
