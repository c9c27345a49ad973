"""An instrument whose models train in a moment."""

from dataclasses import replace


def small(instrument):
    clip, live = (
        replace(
            model,
            sizes=replace(model.sizes, width=32, hidden=8),
            schedule=replace(model.schedule, rate=0.02, check_every=40),
        )
        for model in (instrument.clip, instrument.live)
    )
    return replace(instrument, clip=clip, live=live, batch=6)
