"""The `depmeter` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Run the command line, and give its exit status."""
    # Python's handler would put off Ctrl-C until the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
