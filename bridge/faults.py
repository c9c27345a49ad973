"""Any exception as one line, since no traceback should reach a musician."""

import errno
import logging

from stylebridge.engine.errors import StylebridgeError

_log = logging.getLogger(__name__)


def as_error(error: BaseException) -> StylebridgeError:
    if isinstance(error, StylebridgeError):
        return error
    _log.debug("The cause:", exc_info=error)
    if isinstance(error, OSError) and error.filename:
        return StylebridgeError("bad_file", f"{error.filename}: {error.strerror}.")
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return StylebridgeError("bad_file", "The disk is full. Make room, and try again.")
    if isinstance(error, MemoryError):
        return StylebridgeError(
            "too_large", "There is not enough memory. Free some, or split the clip."
        )
    if isinstance(error, ImportError) and "DLL load failed" in str(error):
        return StylebridgeError(
            "no_runtime",
            "Microsoft's Visual C++ Redistributable is missing or old. Install the latest x64 one "
            "(`winget install Microsoft.VCRedist.2015+.x64`), then try again.",
        )
    return StylebridgeError(
        "internal",
        f"Stylebridge failed ({type(error).__name__}: {error}). Please report it; "
        "`stylebridge --debug` shows where.",
    )


def missing_extra(extra: str, brings: str) -> StylebridgeError:
    return StylebridgeError(
        "no_extra",
        f"This needs the `{extra}` extra, which brings {brings}. In the Stylebridge folder, run "
        f'`pip install ".[{extra}]"`, or with uv, '
        f'`uv tool install --python 3.12 --reinstall ".[{extra}]"`.',
    )
