"""The `stanch` command.

An agent starts it anew for every hook event, and importing the package would take longer than the
scan. So this module stands outside the package, and loads only its native half.
"""

import os
import signal
import sys
from importlib.machinery import ExtensionFileLoader, PathFinder


def main() -> None:
    """Run the command line in `sys.argv`, and exit with its code."""
    # Python's handler only sets a flag, which nothing reads until the command returns.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    native = sys.modules.get("stanch._native")
    if native is None:
        spec = PathFinder.find_spec("stanch._native", [os.path.join(os.path.dirname(__path__[0]), "stanch")])
        if spec is None or not isinstance(spec.loader, ExtensionFileLoader):
            raise ImportError("stanch's native module is missing; install the package again")
        native = spec.loader.create_module(spec)
        spec.loader.exec_module(native)
    sys.stdout.flush()
    sys.exit(native.run_command(sys.argv))
