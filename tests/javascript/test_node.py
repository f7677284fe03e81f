"""The runner must let no failure in JavaScript pass for a success."""

import pytest

from tests.support.node import JavaScriptError


async def test_a_throw_is_raised_and_spoils_no_later_script(js):
    with pytest.raises(JavaScriptError, match="RangeError: Núñez 🎲"):
        await js("throw new RangeError(name);", name="Núñez 🎲")
    assert await js("console.log('aside'); return [0, undefined];") == [0, None]


async def test_a_rejection_that_nobody_awaits_fails_the_test(js):
    await js("Promise.reject(new Error('Dropped'));")
    with pytest.raises(AssertionError, match="Dropped"):
        await js.tidy()
