"""Any job, options and clip give a result that can be saved, or a refusal; never a fault."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stylebridge as sb
from stylebridge.engine.jobs import JOBS

TEXTS = {
    "melody": ["1", "2"],
    "keep": ["2"],
    "chords": ["C", "Dm7 G7 | N.C.", "N.C.", "E♭Δ/D"],
    "bars": ["1", "2-3"],
    "lock": ["bass", "2"],
    "key": ["Ebm", "D dorian"],
    "metre": ["3/4", "7/8"],
}
NOTES = st.tuples(
    st.integers(0, 127),
    st.integers(0, 12 * 12).map(lambda twelfths: twelfths / 12),
    st.sampled_from([1, 0.25, 4, 0]),
    st.integers(1, 127),
    st.integers(0, 2),
)
CLIPS = st.builds(
    sb.Clip.from_notes,
    st.lists(NOTES, min_size=1, max_size=20),
    metre=st.sampled_from(["4/4", "3/4", "6/8", "5/16"]),
)


def values_of(option):
    if option.kind is str:
        return st.sampled_from(option.choices or TEXTS[option.name])
    if option.kind is float:
        return st.floats(option.low, 3 if option.name == "pickup" else option.high)
    return st.booleans() if option.kind is bool else st.integers(0, option.high)


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
@settings(max_examples=25)
@given(st.data())
def test_a_job_gives_a_result_or_names_a_cause(job, data):
    arguments = [data.draw(CLIPS) for _ in range(job.clips)] + [1] * (job.series == "steps")
    if "style" in job.options:
        styles = sb.styles()
        arguments.append(data.draw(st.sampled_from(styles.get(job.name, styles["transfer"]))))
    offered = sorted(job.options.keys() - {"style"})
    names = data.draw(st.lists(st.sampled_from(offered), max_size=3)) if offered else []
    options = {name: data.draw(values_of(job.options[name]), label=name) for name in names}
    try:
        result = getattr(sb, job.name)(*arguments, **options)
    except sb.StylebridgeError as error:
        assert error.code in ("bad_value", "empty", "unknown_style", "no_drums")
        return
    if job.gives_clip:
        [clip] = result if job.series == "steps" else [result]
        assert len(sb.Clip.from_bytes(clip.to_bytes()).notes) == len(clip.notes)
