"""The `pirkit` command."""

import os
import signal
import sys
from collections.abc import Sequence

from . import _core


def main(words: Sequence[str] = ()) -> int:
    """`words` starts with the name of the program."""
    words = list(words or sys.argv)
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if words[1:2] in (["run"], ["compare"]):
        from . import _commands

        return _commands.main(words[1:])
    # Python's own handler would wait for the native code to return.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run_command_line(list(map(os.fsencode, words)))


if __name__ == "__main__":
    sys.exit(main())
