"""The line that long work shows."""

import sys

_WIDTH = 16


def show(line: str) -> None:
    """Replace the line, if a person is watching in a terminal or a notebook."""
    if sys.stderr.isatty() or "ipykernel" in sys.modules:
        sys.stderr.write(f"\r{line:{_WIDTH}}\r")
        sys.stderr.flush()
