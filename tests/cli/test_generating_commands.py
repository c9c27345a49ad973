import json
from pathlib import Path

import mido
import pytest
from click.testing import CliRunner
from test_commands import EXAMPLES, files, run, tune, written  # noqa: F401

from stylebridge.bridge.cli import jobs, main
from stylebridge.engine.midi.file import read_clip
from stylebridge.engine.music.clip import BEAT, Metre
from stylebridge.engine.music.tracks import drum_part

ODE = EXAMPLES / "ode-to-joy.mid"


def test_generate_numbers_its_phrases_by_seed():
    run("generate --style bach:1,pop:1 -n 2 --seed 7 --metre 3/4 --tempo 80 -o new")
    assert files() == ["new/bach_1_pop_1-7.mid", "new/bach_1_pop_1-8.mid", "tune.mid"]
    clip = read_clip(Path(files()[0]))
    assert (clip.length, clip.metres, clip.tempo) == (12 * BEAT, (Metre(3, 4),), 80)


def test_one_phrase_goes_to_a_folder_unless_a_midi_file_is_named():
    run("generate --style folk -o new")
    run("generate --style folk -o one.mid")
    assert Path("new/folk-0.mid").read_bytes() == Path("one.mid").read_bytes()


def test_vary_reports_a_bad_file_once_and_does_the_rest():
    Path("bad.mid").write_text("no")
    assert run("vary bad.mid tune.mid -n 2 -o takes", status=1).count("bad.mid") == 1
    assert files() == ["bad.mid", "takes/tune-0.mid", "takes/tune-1.mid", "tune.mid"]


def test_morph_writes_its_steps_in_order():
    run(f"morph tune.mid '{ODE}' --steps 2 -o steps")
    assert files()[:2] == [f"steps/tune-to-ode-to-joy-0{step}.mid" for step in (1, 2)]


def test_morph_keeps_the_drums_of_its_source():
    file = mido.MidiFile("tune.mid")
    file.type = 1
    file.add_track().extend(
        mido.Message(kind, channel=9, note=36) for kind in ("note_on", "note_off")
    )
    file.save("tune.mid")
    step = written(f"morph tune.mid '{ODE}' --steps 1 -o steps")
    assert drum_part(read_clip(step)).notes["pitch"].tolist() == [36]


def test_transfer_gives_takes_a_seed_apart_and_says_once_what_it_heard():
    result = CliRunner().invoke(main, f"transfer '{ODE}' --to hymn -n 2 --seed 4 -o takes")
    assert result.stdout.split() == [str(Path(f"takes/ode-to-joy-{seed}.mid")) for seed in (4, 5)]
    [line] = result.stderr.splitlines()
    assert "track 1 (Ode to Joy)" in line
    assert "D major" in line


def test_a_new_top_line_is_never_silent():
    assert "top line is new" in run("transfer tune.mid --to pop --new-melody -o new.mid")


def test_analyse_prints_lines_or_json():
    assert "D major" in run(f"analyse '{ODE}'")
    assert json.loads(run("analyse tune.mid --json --key Dm"))["tune.mid"]["key"] == "D minor"


def test_play_hears_each_result_and_needs_no_file(monkeypatch):
    heard = []
    monkeypatch.setattr(jobs, "play_clip", lambda clip, **port: heard.append((clip, port)))
    assert "--play" in run("generate --style bossa", status=2)
    run("generate --style bossa -n 2 --play --midi-out Synth")
    assert files() == ["tune.mid"]
    run("generate --style bossa --play -o one.mid")
    assert [port["midi_out"] for _, port in heard] == ["Synth", "Synth", None]
    assert heard[0][0].notes.tolist() == read_clip(Path("one.mid")).notes.tolist()


def test_classify_names_a_chorale():
    run(f"transfer '{ODE}' --to bach -o chorale.mid")
    assert run("classify chorale.mid").startswith("chorale.mid: bach ")
    assert json.loads(run("classify chorale.mid --json"))["chorale.mid"]["bach"] > 0.9


@pytest.mark.parametrize(
    "line",
    [
        "generate --style pop --key Ebm --temperature 1.1 --metre 6/8",
        "vary tune.mid --amount 0.3 --seed 4",
        f"morph '{ODE}' tune.mid --steps 1",
        "transfer tune.mid --to bach --model vae",
        "dynamics tune.mid --to jazz --model g2",
    ],
)
def test_a_running_engine_gives_the_same_file(engine, line):
    here, there = written(f"{line} -o here/"), written(f"{line} -o there/ --engine {engine.port}")
    assert here.read_bytes() == there.read_bytes()


def test_a_running_engine_gives_the_same_shares(engine):
    assert run("classify tune.mid --json") == run(
        f"classify tune.mid --json --engine {engine.port}"
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("generate --style baroque -n 3 -o new", "Choose from bach"),
        ("generate --style bach --key H -o new", "not a key"),
        ("generate --style bach --metre 4 -o new", "not a metre"),
        ("generate --style bach -n 2 -o tune.mid", "names a folder"),
        ("generate --style bach -n 2 --seed 2147483647 -o new", "last seed"),
        ("vary tune.mid -o tune.mid", "never overwritten"),
        ("morph tune.mid gone.mid -o new", "gone.mid: It cannot be read"),
        ("classify gone.mid", "gone.mid: It cannot be read"),
        ("dynamics tune.mid --to jazz --model g2 --live -o new", "cannot play live"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(line, cause):
    *remarks, said = run(line, status=1).splitlines()
    assert all("Tune: " in remark for remark in remarks)
    assert cause in said
    assert files() == ["tune.mid"]
