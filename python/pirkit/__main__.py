"""The `pirkit` command."""

import os
import signal
import sys

from . import _core


def main() -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if sys.argv[1:2] in (["run"], ["compare"]):
        from . import _commands

        return _commands.main(sys.argv[1:])
    # Python's own handler would wait for the native code to return.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run_command_line(list(map(os.fsencode, sys.argv)))


if __name__ == "__main__":
    sys.exit(main())
