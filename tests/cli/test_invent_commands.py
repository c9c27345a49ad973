import json
from pathlib import Path

import mido
import pytest
from test_commands import EXAMPLES, files, run, tune, written  # noqa: F401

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
