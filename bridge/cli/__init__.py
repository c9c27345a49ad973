"""The command line. Commands import the engine when they run, so that `--help` is instant."""

import io
import logging
import os
import sys
from typing import Any

import click

from stylebridge.bridge.cli import (
    bench,
    device,
    doctor,
    jobs,
    learn,
    login,
    models,
    play,
    plot,
    serve,
    styles,
)
from stylebridge.bridge.faults import as_error


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            raise click.ClickException(str(as_error(error))) from error


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="stylebridge")
@click.option("--debug", is_flag=True, help="Show where a fault arose.")
@click.pass_context
def main(context: click.Context, debug: bool) -> None:
    """Your tune as a Bach chorale, your playing with a jazz pianist's touch."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows has a narrow code page
            stream.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("stylebridge").setLevel(logging.DEBUG if debug else logging.INFO)
    if context.invoked_subcommand not in ("train", "evaluate"):
        # NumPy's thread pool would spin beside the DAW's audio, for arrays too small to use it.
        for name in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
            os.environ[name] = "1"


for _command in (
    *jobs.COMMANDS,
    play.play,
    plot.plot,
    styles.styles,
    learn.learn,
    serve.serve,
    login.login,
    device.install_device,
    doctor.doctor,
    models.train,
    models.evaluate,
    bench.bench,
):
    main.add_command(_command)
