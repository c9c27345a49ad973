"""The commands that list the styles, and add and remove learned ones."""

from pathlib import Path

import click

from stylebridge.bridge.cli.options import engine_option, open_engine, weights_option
from stylebridge.bridge.osc.protocol import JOBS
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.styles.names import style_name

replace_option = click.option(
    "--replace", is_flag=True, help="Replace a learned style of this name."
)


@click.group(invoke_without_command=True)
@engine_option
@weights_option
@click.pass_context
def styles(context: click.Context, port: int | None, weights: Path) -> None:
    """List the styles of each job, or add and remove learned ones."""
    if context.invoked_subcommand:
        return
    engine = open_engine(port, weights)
    for job in JOBS:
        click.echo(f"{job + ':':10}{' '.join(engine.styles(job))}")
    from stylebridge.engine.styles import store

    for path in store.files():
        if isinstance(jobs := jobs_of(path), StylebridgeError):
            click.echo(click.format_filename(f"Not in use: {jobs}"), err=True)


@styles.command("list")
def list_learned() -> None:
    """List the learned styles, with the files to send to a friend."""
    from stylebridge.engine.styles import store

    for path in store.files():
        click.echo(click.format_filename(f"{path.stem.lower()}: {jobs_of(path)}\n  {path}"))
    if not store.files():
        click.echo("There are no learned styles. Make one with `stylebridge learn NAME FOLDER`.")


@styles.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--name", help="By default, the file's.")
@replace_option
def add(file: Path, name: str | None, replace: bool) -> None:
    """Add a style that someone sent you."""
    from stylebridge.engine.styles import store
    from stylebridge.engine.styles.file import read_style

    read_style(file)
    try:
        name = style_name(file.stem if name is None else name)
        path = store.save(name, file.read_bytes(), replace)
    except StylebridgeError as error:
        hint = " --name gives it one." if error.code == "bad_value" else ""
        raise StylebridgeError(error.code, f"{error}{hint}") from None
    click.echo(f"Added {name}, for {jobs_of(path)}.")


@styles.command()
@click.argument("name")
def remove(name: str) -> None:
    """Delete a learned style, and the passages that it was learned from."""
    from stylebridge.engine.styles import store

    paths = {path.stem.lower(): path for path in store.files()}
    if name.lower() not in paths:
        raise StylebridgeError(
            "unknown_style",
            f"{name[:40]!r} is not a learned style, and only those can be removed. "
            "`stylebridge styles list` shows them.",
        )
    store.remove(paths[name.lower()])
    click.echo(f"Removed {name.lower()}.")


def jobs_of(path: Path) -> str | StylebridgeError:
    """What a file in the store is good for, or why it is good for nothing."""
    from stylebridge.engine.styles import store
    from stylebridge.engine.styles.file import read_style

    try:
        name = style_name(path.stem)
        parts = read_style(path).metadata
        if not (stamp := store.find(name)) or stamp.path != path:
            raise StylebridgeError(
                "too_large", f"{path.name} is one style too many. Remove another."
            )
    except StylebridgeError as error:
        return error
    return ", ".join(job for job, part in store.JOB_PARTS.items() if part in parts)
