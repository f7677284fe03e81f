"""The two verifiers must give one verdict, or a host could show two readers two things."""

import json
import random
import re
from collections import Counter
from hashlib import sha512

import pytest
from nacl.bindings import crypto_core_ed25519_scalar_mul, crypto_core_ed25519_scalar_reduce

import rollseal
from rollseal.engine.replay import confirm_faces
from rollseal.ledger.receipts import examine
from tests.support import ROOT, calls
from tests.support.forge import BEN, KEY, Forge, b64, payload, sha, sign

POOL = {"kind": "victory-pool", "characteristic": 5, "skill": 8, "difficulty": "tough"}
EXAMINE = """const { examine } = await import("./client/receipts.mjs");
  const found = await Promise.all(receipts.map((each) => examine(each, key)));
  return found.map(({ fault }) => fault?.code ?? null);"""
TOKEN = re.compile(rb'"(?:[^"\\]|\\.)*"|[-\d.]+|null|true|false|\[\]')
VALUES = [
    *b"null true 0 1 2 -1 -0 1.0 1e0 1.5 1e400 9007199254740992 9007199254740993 01 NaN".split(),
    *b'"" "20" "roll" "sealed" "gm" "void" "accept" "__proto__" [] {} [[]] [1,1]'.split(),
    *(b'"\\ud800"', b'"\\u001b"', b'"\\u0085"', b'"\xff"', b'"\xed\xa0\x80"', b'"\n"'),
    *(b'"%s"' % ("🎲" * size).encode() for size in (100, 101, 200, 201)),
    b"[" * 20 + b"]" * 20,
]


def compact(record):
    return json.dumps(record, separators=(",", ":")).encode()


def code_of(receipt, key):
    try:
        found = examine(receipt, bytes.fromhex(key))
    except rollseal.VerificationError as fault:
        return fault.code
    return found.unsupported and found.unsupported.code


@pytest.fixture
def both(js, monkeypatch):
    """Each receipt's fault in Python and in JavaScript, short of the rules, which only one has."""
    monkeypatch.setattr("rollseal.ledger.receipts.confirm_rules", confirm_faces)

    async def judge(receipts, key=KEY):
        return [code_of(each, key) for each in receipts], await js(
            EXAMINE, receipts=receipts, key=key
        )

    return judge


def doctored(data, chance):
    tokens = list(TOKEN.finditer(data))
    start, end = chance.choice(tokens).span()
    is_name, other = data[end:].startswith(b":"), chance.choice(tokens)[0]
    token, value = data[start:end], chance.choice(VALUES)
    changes = [value, other, token + b" ", token.upper(), token[:-2] + token[-1:], b""]
    if token.startswith(b'"') and len(token) > 2:
        changes += [b'"\\u%04x' % token[1] + token[2:], token[:-1] + b'\\n"', token[::-1]]
    if is_name:
        changes += [token + b":" + value + b"," + token, b'"extra":' + value + b"," + token]
    else:
        changes += [value, value, token + b".0"]
    return data[:start] + chance.choice(changes) + data[end:]


async def test_records_doctored_at_random(both):
    chance, forge = random.Random(12), Forge()
    first = forge.post(forge.record(POOL))
    second = forge.record(after=first, choice={"type": "reroll", "die": 0})
    secret = forge.record("2d6/4") | {"visibility": "gm"}
    notice = forge.stamp("notice") | {"event": "restored", "subject": None, "role": None}
    staked = {name: secret["proofs"][0][name] for name in ("ticket", "nonce")}
    sealed = forge.stamp("sealed") | {"visibility": "gm", **staked}
    reveal = forge.stamp("reveal") | {"seq": 9, "of": secret["seq"]}
    forge.declared(cutter=BEN)
    calls.close(forge, calls.hidden_call(forge, 3), target=3, salt=calls.SALT)
    receipts = []
    for _ in range(300):
        opening = b64(doctored(compact(secret), chance))
        receipts += [
            f"{sign(sealed | {'digest': sha(opening)})}~{opening}",
            sign(reveal | {"opening": opening}),
        ]
        whole = (
            first,
            second,
            notice,
            *map(payload, forge.receipts[-3:]),
            sealed | {"digest": sha("")},
            reveal | {"opening": b64(secret)},
        )
        receipts += [sign(doctored(compact(each), chance)) for each in whole]
        receipts.append(sign(second | {"parent": chance.choice([None, 1, 2, 3])}))
    ours, theirs = await both(receipts)
    assert [each for each in zip(ours, theirs, receipts, strict=True) if each[0] != each[1]] == []
    found = Counter(ours)
    assert found[None] > 200
    assert {"unsupported", "bad_opening", "bad_seed", "bad_dice", "bad_parent"} <= set(found)


async def test_each_known_disguise(both):
    forge = Forge()
    plain, secret = forge.record(), forge.record() | {"visibility": "gm"}
    first = forge.post(forge.record(POOL))
    orphan = forge.record(after=first, choice={"type": "accept"}) | {"parent": None}
    data, whole = compact(plain), sign(plain)
    cases = {
        sign(b"\xef\xbb\xbf" + data): "unsupported",
        sign(data.replace(b'"v":1', b'"v":1.0')): "unsupported",
        sign(b'{"type":"notice",' + data[1:]): "unsupported",
        sign(plain | {"label": "\x1b[2J"}): "unsupported",
        sign(plain | {"label": "x" * 5000}): "unsupported",
        sign(re.sub(rb'"total":\d+', b'"total":"20"', data)): "unsupported",
        sign(data.replace(b'"total":', b'"total":21,"total":')): "unsupported",
        forge.add("reveal", of=secret["seq"], opening="!!!!" + b64(secret)): "bad_opening",
        sign(orphan): "bad_parent",
        whole[:-1] + chr(ord(whole[-1]) + 1): "bad_signature",
        with_neutral_r(whole): "bad_signature",
        whole: None,
    }
    assert await both(list(cases)) == (list(cases.values()),) * 2


def with_neutral_r(receipt):
    """Signed with the nonce 0, so that the equation holds and R has small order."""
    signed, neutral = receipt.rpartition(".")[0], (1).to_bytes(32, "little")
    secret = bytearray(sha512(bytes(range(32))).digest()[:32])
    secret[0], secret[31] = secret[0] & 248, secret[31] & 127 | 64
    challenge = sha512(neutral + bytes.fromhex(KEY) + signed.encode()).digest()
    factors = (
        crypto_core_ed25519_scalar_reduce(each) for each in (challenge, bytes(secret) + bytes(32))
    )
    return f"{signed}.{b64(neutral + crypto_core_ed25519_scalar_mul(*factors))}"


async def test_a_key_of_small_order_signs_nothing(both):
    neutral = (1).to_bytes(32, "little")
    kid = b64(bytes.fromhex(sha(f'{{"crv":"Ed25519","kty":"OKP","x":"{b64(neutral)}"}}')))
    # With this key, the base point and 1 are a signature of any message.
    signature = bytes.fromhex("58" + "66" * 31) + neutral
    receipt = f"{sign(Forge().record(), kid=kid).rpartition('.')[0]}.{b64(signature)}"
    assert await both([receipt], neutral.hex()) == (["bad_signature"],) * 2


async def test_neither_refuses_what_release_1_0_signed(both):
    release = ROOT / "tests/released/1.0"
    receipts = (release / "export.txt").read_text().split()
    assert (
        await both(receipts, (release / "key.txt").read_text().strip())
        == ([None] * len(receipts),) * 2
    )
