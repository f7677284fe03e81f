"""Check a long export's signatures on other cores, a little ahead of the audit that reads it."""

import os
import signal
import sys
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, islice

from rollseal.errors import VerificationError
from rollseal.inputs.pasting import MAX_RECEIPT
from rollseal.ledger.signatures import Jws, read_signed

_CHUNK = 128 * 1024
"""In characters."""
_AHEAD = 12
"""In chunks. An export that is no longer is not worth starting a process for."""
_MOST_WORKERS = 2
"""The audit itself could not keep up with more. It sets the pace, so it keeps a core to itself."""
_SWITCH_SECONDS = 0.0002
"""How long the pool's threads wait for the GIL. At Python's 5 ms, workers would stand idle."""


def signed_ahead(lines: Iterable[str], key: bytes) -> Generator[str | Jws, None, None]:
    """Each line in order: as a `Jws` if it was found to be signed, and otherwise as it came."""
    chunks = _chunks(lines)
    first = list(islice(chunks, _AHEAD))
    workers = min((os.cpu_count() or 1) - 1, _MOST_WORKERS)
    if len(first) < _AHEAD or not workers:
        yield from chain.from_iterable(chain(first, chunks))
        return
    sys.setswitchinterval(_SWITCH_SECONDS)
    with ProcessPoolExecutor(workers, initializer=_ignore_ctrl_c) as pool:
        ahead = deque(pool.submit(_read, chunk, key) for chunk in first)
        while ahead:
            yield from ahead.popleft().result()
            if chunk := next(chunks, None):
                ahead.append(pool.submit(_read, chunk, key))


def _chunks(lines: Iterable[str]) -> Iterator[list[str]]:
    chunk, size = [], 0
    for line in lines:
        chunk.append(line)
        if (size := size + len(line)) > _CHUNK:
            yield chunk
            chunk, size = [], 0
    yield chunk


def _read(chunk: list[str], key: bytes) -> list[str | Jws]:
    def read(line: str) -> str | Jws:
        try:
            return read_signed(line.strip(), key) if len(line) <= MAX_RECEIPT else line
        except VerificationError:
            return line

    return list(map(read, chunk))


def _ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
