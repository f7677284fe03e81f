"""The vectors, with a browser's own WebCrypto and without it. The rest are in tests/javascript."""

import pytest

from tests.support import vectors

pytestmark = pytest.mark.asyncio(loop_scope="session")

RECEIPTS = vectors("receipts")
VERIFY_ALL = "return Promise.all(receipts.map((receipt) => verify(receipt, key)));"
BY_THE_RULES = ("host changed the points", "unknown field")


async def verdicts(js):
    cases = RECEIPTS["receipts"]
    found = await js(VERIFY_ALL, receipts=[case["receipt"] for case in cases], key=RECEIPTS["key"])
    return list(zip(cases, found, strict=True))


async def test_dice_streams_with_and_without_webcrypto(js, lan_js):
    streams = vectors("dice")["streams"]
    for run in (js, lan_js):
        drawn = await run(
            """return streams.map(({ seed, dice }) => {
              const stream = new Dice(seed);
              for (const [sides] of dice) stream.draw(sides);
              return stream.drawn;
            });""",
            streams=streams,
        )
        assert drawn == [stream["dice"] for stream in streams]


async def test_receipts_with_webcrypto(js):
    for case, verdict in await verdicts(js):
        if case["name"] in BY_THE_RULES:
            assert verdict["checks"]["outcome"] == "skipped"
            assert "rules were not replayed" in verdict["message"]
            continue
        state = {None: "valid", "unsupported": "unchecked"}.get(case["fault"], "invalid")
        assert (verdict["state"], verdict["code"]) == (state, case["fault"]), case["name"]


async def test_receipts_without_webcrypto_are_never_valid(lan_js):
    assert await lan_js("return crypto.subtle === undefined;")
    for case, verdict in await verdicts(lan_js):
        is_beyond_it = case["fault"] == "bad_signature" or case["name"] in BY_THE_RULES
        fault = None if is_beyond_it else case["fault"]
        state = "unchecked" if fault in (None, "unsupported") else "invalid"
        assert (verdict["state"], verdict["code"]) == (state, fault), case["name"]
        assert verdict["checks"].get("signature") != "passed"


async def test_a_browser_without_ed25519_checks_no_signature(js):
    verdict = await js(
        """crypto.subtle.importKey = () => { throw new DOMException("", "NotSupportedError") };
        return verify(receipt, key).finally(() => delete crypto.subtle.importKey);""",
        receipt=RECEIPTS["receipts"][2]["receipt"],
        key=RECEIPTS["key"],
    )
    assert (verdict["state"], verdict["checks"]["signature"]) == ("unchecked", "skipped")
