"""Installs the Max for Live device."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
def install_device(folder: Path | None) -> None:
    """Put the Max for Live device in Live's User Library, or in FOLDER."""
    from stylebridge.max4live import install

    device = click.format_filename(install.install_device(folder))
    click.echo(f"Installed {device}\nDrag it onto a MIDI track, and run `stylebridge serve`.")
