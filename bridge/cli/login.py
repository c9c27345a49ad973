"""The commands that start the engine at login."""

import os
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from stylebridge.bridge.cli.serve import serve

_SERVE_OPTIONS = [option for option in serve.params if option.name != "log"]


@click.group(invoke_without_command=True)
@click.pass_context
def login(context: click.Context) -> None:
    """Start the engine whenever you log in, so that you need no terminal."""
    if not context.invoked_subcommand:
        context.invoke(status)


@login.command(params=list(_SERVE_OPTIONS))
@click.pass_context
def on(context: click.Context, /, **values: Any) -> None:
    """Start the engine now and at every login, with the options of `serve`.

    Without options, an engine that starts at login already keeps its own, and is started afresh.
    """
    from stylebridge.bridge.login.launchers import find_launcher
    from stylebridge.bridge.login.start import Start
    from stylebridge.bridge.login.switch import turn_on

    if values["port"] == 0:
        raise click.UsageError("Nothing could find an engine on --port 0. Name a port.")
    options = [
        _word(option.opts[0], values[str(option.name)])
        for option in _SERVE_OPTIONS
        if context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
    ]
    launcher = find_launcher()
    before = launcher.read_if_sound()
    turn_on(launcher, Start.with_options(options or (before.options if before else [])))
    context.invoke(status)


@login.command()
def off() -> None:
    """Stop that engine, and no longer start it at login."""
    from stylebridge.bridge.login.launchers import find_launcher
    from stylebridge.bridge.login.switch import turn_off

    launcher = find_launcher()
    start = launcher.read_if_sound()
    turn_off(launcher)
    click.echo("The engine does not start at login.")
    if start:
        click.echo(f"To have it back: {_typed('stylebridge', 'login', 'on', *start.options)}")


@login.command()
def status() -> None:
    """Say whether the engine starts at login, and how."""
    from stylebridge.bridge.login.launchers import find_launcher
    from stylebridge.bridge.login.start import engine_processes, log_path
    from stylebridge.bridge.login.switch import last_error, update_entry

    if mended := update_entry(launcher := find_launcher()):
        click.echo(mended)
    if not (start := launcher.read()):
        click.echo("Off. `stylebridge login on` starts the engine now and at every login.")
        return
    click.echo(
        f"On. Whenever you log in, this runs: {_typed('stylebridge', 'serve', *start.options)}"
    )
    if engine_processes():
        click.echo("It is running now.")
    else:
        click.echo(f"It is not running; `stylebridge login on` starts it. {last_error()}".strip())
    click.echo(f"Its log is {click.format_filename(log_path())}")


def _word(name: str, value: object) -> str:
    if value is True:
        return name
    return f"{name}={value.absolute() if isinstance(value, Path) else value}"


def _typed(*words: str) -> str:
    import shlex
    import subprocess

    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
