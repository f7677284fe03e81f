"""Seeds for rolls on this machine.

They are fetched in batches, since a system call for each would slow an everyday roll by a tenth.
"""

import os
from struct import Struct

_BATCH = Struct("32s" * 128)
_unused: list[bytes] = []

if hasattr(os, "register_at_fork"):  # Or a child would roll the same dice as its parent.
    os.register_at_fork(after_in_child=_unused.clear)


def fresh_seed() -> bytes:
    """32 random bytes that no other caller, thread or process is given."""
    try:
        return _unused.pop()
    except IndexError:
        seed, *others = _BATCH.unpack(os.urandom(_BATCH.size))
        _unused.extend(others)
        return bytes(seed)
