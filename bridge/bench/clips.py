"""Times every job there and back over OSC, in Python, and through a cold command line."""

import logging
import math
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np
import psutil

from stylebridge.bridge.bench.material import BARS, Music, size_name
from stylebridge.bridge.bench.processes import COMMAND
from stylebridge.bridge.bench.rig import Rig
from stylebridge.bridge.bench.tasks import IN, TASKS, Task
from stylebridge.bridge.cli.tables import Table
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import JOBS, Engine
from stylebridge.engine.midi.file import clip_file
from stylebridge.engine.music.clip import Clip

_log = logging.getLogger(__name__)
_PAUSE_SECONDS = 0.005  # requests from a musician never find the caches hot
_OSC, _P95 = "Over OSC, median ms", "Over OSC, p95 ms"
_PYTHON = "In Python, median ms"
_COLD, _PEAK = "Cold command line, median ms", "Cold command line, peak MB"


def measure(rig: Rig, music: Music, repeats: int, jobs: tuple[str, ...]) -> dict[str, Table]:
    """`jobs` are parts of the names of the tasks to time; none means all."""
    tasks = {name: task for name, task in TASKS.items() if any(j in name for j in jobs or [""])}
    titles = _OSC, _P95, _PYTHON, _COLD, _PEAK
    tables: dict[str, Table] = {title: defaultdict(dict) for title in titles}
    few, local = max(repeats // 20, 1), Engine(rig.weights)
    sizes = music.short | music.long
    for size, clips in sizes.items():
        tables[_OSC]["notes"][size] = np.median([len(clip.notes) for clip in clips])
    for name, task in tasks.items():
        _log.info("Timing %s.", name)
        chosen = dict(islice(sizes.items(), None if task.takes_clip else 1))
        try:
            # A task's sizes are timed together, since a computer's speed drifts.
            for size, clips in chosen.items():
                count = repeats if size in music.short else few if len(clips[0].notes) < 3000 else 1
                runs = enumerate(islice(cycle(clips), count))
                times = _time(partial(task.request, rig.client, clip, n) for n, clip in runs)
                tables[_OSC][name][size] = np.median(times)
                if size in music.short:
                    tables[_P95][name][size] = np.percentile(times, 95)
                    here = [partial(task.request, local, clip, 0) for clip in clips[: 3 * few]]
                    tables[_PYTHON][name][size] = np.median(_time([here[0], *here])[1:])
        except StylebridgeError as error:
            _log.warning("Left out. %s", error)
            continue
        for size, clips in chosen.items():
            cold = _cold(rig, task, clips[0], few if size in music.short else 1)
            tables[_COLD][name][size], tables[_PEAK][name][size] = cold
    asked = np.median([_run(["--help"], Path())[0] for _ in range(few)])
    tables[_COLD]["--help"][next(iter(sizes))] = asked
    if growth := _growth(tables):
        tables["Ten times the bars: how many times the"] = growth
    transfers = {name: tasks[name] for name in tables[_P95] if name.startswith("transfer to")}
    if transfers and find_spec("torch"):
        tables["Beside the paper's VAE"] = _beside_the_paper(rig, transfers, music, 5 * few)
    return tables


def _time(jobs: Iterable[Callable[[], object]]) -> list[float]:
    times = []
    for job in jobs:
        time.sleep(_PAUSE_SECONDS)
        started = time.perf_counter()
        job()
        times.append(1000 * (time.perf_counter() - started))
    return times


def _cold(rig: Rig, task: Task, clip: Clip, count: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, IN).write_bytes(clip_file(clip))
        words = [
            *task.command,
            *["--force"] * JOBS[task.job].gives_clip,
            "--weights",
            str(rig.weights.resolve()),
        ]
        return tuple(np.median([_run(words, Path(folder)) for _ in range(count)], 0))


def _run(words: list[str], folder: Path) -> tuple[float, float]:
    """Milliseconds, and the most megabytes that it was seen to have resident."""
    started, peak, quiet = time.perf_counter(), 0, subprocess.DEVNULL
    with psutil.Popen([*COMMAND, *words], cwd=folder, stdout=quiet, stderr=quiet) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.002)
    if process.returncode:
        raise StylebridgeError("internal", f"`stylebridge {' '.join(words)}` failed.")
    return 1000 * (time.perf_counter() - started), peak / 1e6


def _growth(tables: dict[str, Table]) -> Table:
    """From the two longest sizes, as the factor for a tenfold step; the worse of the densities."""
    power, growth = 1 / math.log10(BARS[-1] / BARS[-2]), defaultdict[str, dict[str, float]](dict)
    pairs = [[size_name(bars, dense) for bars in BARS[-2:]] for dense in (False, True)]
    for column, title in (("time over OSC", _OSC), ("time, cold", _COLD), ("memory", _PEAK)):
        for name, row in tables[title].items():
            if name in TASKS and all(size in row for pair in pairs for size in pair):
                growth[name][column] = max(row[long] / row[less] for less, long in pairs) ** power
    return growth


def _beside_the_paper(rig: Rig, transfers: dict[str, Task], music: Music, count: int) -> Table:
    """They take turns, clip by clip, and the paper's writes as many notes as ours just did."""
    from stylebridge.bridge.bench.baseline import paper_transfer

    table: Table = {}
    paper = paper_transfer()
    for (name, task), (size, clips) in product(transfers.items(), music.short.items()):
        times = []
        for seed, clip in enumerate(islice(cycle(clips), count)):
            request = partial(task.request, rig.client, clip, seed)
            written = request()
            assert isinstance(written, Clip)
            times.append(_time([request, partial(paper, clip, len(written.notes))]))
        ours, theirs = np.median(times, 0)
        row = {"ours, ms": ours, "the paper's, ms": theirs, "times as fast": theirs / ours}
        table[f"{name}, {size}"] = row
    return table
