import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from test_commands import files, run, tune  # noqa: F401

from stylebridge.engine import saving
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.saving import write_whole


def test_a_glob_after_o_costs_no_original():
    Path("a.mid").write_bytes(original := Path("tune.mid").read_bytes())
    assert "--force" in run("dynamics --to jazz -o a.mid tune.mid", status=1)
    assert Path("a.mid").read_bytes() == original


def test_a_second_run_succeeds_only_with_the_same_bytes_or_force():
    run("generate --style pop -o phrases")
    first = Path("phrases/pop-0.mid").read_bytes()
    run("generate --style pop -o phrases")
    assert "other contents" in run("generate --style pop --key Eb -o phrases", status=1)
    assert Path("phrases/pop-0.mid").read_bytes() == first
    run("generate --style pop --key Eb -o phrases --force")
    assert Path("phrases/pop-0.mid").read_bytes() != first
    assert files() == ["phrases/pop-0.mid", "tune.mid"]


def test_force_never_replaces_an_input():
    assert "is an input" in run("dynamics tune.mid --to jazz -o tune.mid --force", status=1)


@pytest.mark.parametrize("system", ["this one", "without unnamed files"])
def test_of_writers_that_race_one_succeeds(system, monkeypatch):
    if system != "this one":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)

    def write(number):
        try:
            write_whole(Path("raced"), bytes([number]) * 100_000, force=False)
        except StylebridgeError:
            return None
        return number

    with ThreadPoolExecutor(8) as pool:
        [winner] = set(pool.map(write, range(8))) - {None}
    assert Path("raced").read_bytes() == bytes([winner]) * 100_000
    assert files() == ["raced", "tune.mid"]


def test_a_disk_without_links_is_written_too(monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    write_whole(Path("stick"), b"one", force=False)
    with pytest.raises(StylebridgeError, match="other contents"):
        write_whole(Path("stick"), b"two", force=False)
    assert (files(), Path("stick").read_bytes()) == (["stick", "tune.mid"], b"one")


def die_while_writing(first=""):
    code = f"""import os, pathlib; from stylebridge.engine.saving import write_whole; {first}
os.fsync = lambda _: os._exit(9); write_whole(pathlib.Path("out.mid"), b"half")"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 9


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="only Linux has unnamed files")
def test_a_kill_leaves_no_draft():
    die_while_writing()
    assert files() == ["tune.mid"]


def test_elsewhere_the_next_write_removes_a_dead_runs_draft():
    die_while_writing("vars(os).pop('O_TMPFILE', 0)")
    assert len(files()) == 2
    saving._remove_abandoned_drafts.cache_clear()
    write_whole(Path("out.mid"), b"whole")
    assert files() == ["out.mid", "tune.mid"]


def test_a_name_outside_the_code_page_does_not_fail_a_finished_job():
    command = [sys.executable, "-m", "stylebridge.bridge", "dynamics", "tune.mid", "--to", "pop"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    subprocess.run([*command, "-o", "♪.mid"], env=environment, capture_output=True, check=True)
    assert "♪.mid" in files()
