"""The `rollseal` command."""

import atexit
import gc

_YOUNG_OBJECTS = 200_000
"""How many objects are made before the collector first looks. Starting leaves no garbage."""


def main() -> None:
    gc.set_threshold(_YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # Or it would walk them all as the process ends.
    from rollseal_server.cli.commands import run

    run()
