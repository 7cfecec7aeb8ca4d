"""The `pirkit` command."""

import os
import signal
import sys

from . import _core


def main() -> int:
    if sys.argv[1:2] in (["run"], ["compare"]):
        from . import _commands

        return _commands.main(sys.argv[1:])
    # Python's own handlers would wait for the native code to return.
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    return _core.run_command_line(list(map(os.fsencode, sys.argv)))


if __name__ == "__main__":
    sys.exit(main())
