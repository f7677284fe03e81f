"""Remember what has been worked out from a formula, within a bound on memory."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

MAX_CHARACTERS = 50_000
"""For each cache. A formula's tree takes up to 250 bytes for each character."""


def cached_by_text(most: int) -> Callable[[F], F]:
    """Cache a function whose first argument is a text, for the `most` latest calls.

    The cache starts afresh whenever it has taken in `MAX_CHARACTERS`.
    """

    def decorate(function: F) -> F:
        taken_in = 0

        @lru_cache(most)
        @wraps(function)
        def cached(text: str, *rest: Any) -> Any:
            nonlocal taken_in
            result = function(text, *rest)
            if taken_in + len(text) > MAX_CHARACTERS:
                cached.cache_clear()
            if cached.cache_info().currsize == 0:
                taken_in = 0
            taken_in += len(text)
            return result

        return cast(F, cached)

    return decorate
