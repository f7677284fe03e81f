"""Sign any record at all, as a cheating server could. It shares no signing code with ours."""

import base64
import hashlib
import hmac
import json

from nacl.signing import SigningKey

import rollseal

_SIGNER = SigningKey(bytes(range(32)))
KEY = bytes(_SIGNER.verify_key).hex()
HOST, ANA = {"id": "host", "name": "Host"}, {"id": "s1", "name": "Ana"}
BEN = {"id": "s2", "name": "Ben"}


def b64(data):
    raw = data if isinstance(data, bytes) else json.dumps(data, separators=(",", ":")).encode()
    return base64.urlsafe_b64encode(raw).rstrip(b"=").decode()


def sha(text):
    return hashlib.sha256(text.encode() if isinstance(text, str) else text).hexdigest()


def payload(receipt):
    return json.loads(base64.urlsafe_b64decode(receipt.split(".")[1] + "=="))


def sign(record, **header):
    jwk = f'{{"crv":"Ed25519","kty":"OKP","x":"{b64(bytes.fromhex(KEY))}"}}'
    signed = f"{b64({'alg': 'EdDSA', 'kid': b64(bytes.fromhex(sha(jwk))), **header})}.{b64(record)}"
    return f"{signed}.{b64(_SIGNER.sign(signed.encode()).signature)}"


def ticket_for(secret):
    return f"{sha(secret + b'id')[:32]}.{sha(secret)}"


def seed_from(secret, nonce):
    return hmac.digest(secret, nonce.encode(), "sha256")


class Forge:
    """An honest ledger, unless its records are given fields that say otherwise."""

    def __init__(self):
        self.receipts, self._tickets = [], 0
        self.notice("seat-created", ANA, "gm", seat=HOST)

    @property
    def head(self):
        last = self.receipts[-1].rpartition(".")[0] if self.receipts else None
        return {"seq": len(self.receipts), "hash": sha(last) if last else "0" * 64}

    def secret(self):
        self._tickets += 1
        return hashlib.sha256(b"secret %d" % self._tickets).digest()

    def stamp(self, kind):
        place = {"table": "t1", "seq": self.head["seq"] + 1, "prev": self.head["hash"]}
        when = "2026-12-25T15:04:05.123Z"
        return {"type": kind, "v": 1, **place, "time": when, "seat": ANA}

    def add(self, kind, /, **fields):
        self.receipts.append(sign(self.stamp(kind) | fields))
        return self.receipts[-1]

    def notice(self, event, subject, role="player", **fields):
        return self.add("notice", event=event, subject=subject, role=role, **fields)

    def record(
        self, check="1d20", *, after=None, choice=None, secret=None, nonce="ab" * 16, seed=None
    ):
        """The next roll record, not yet signed. With `after`, it continues that record."""
        secret = secret or self.secret()
        seed = seed or seed_from(secret, nonce)
        if after:
            roll = rollseal.choose(rollseal.from_json(json.dumps(after["roll"])), choice, seed=seed)
        else:
            roll = rollseal.roll(check, seed=seed)
        proof = {"ticket": ticket_for(secret), "nonce": nonce, "secret": secret.hex()}
        return self.stamp("roll") | {
            "visibility": after["visibility"] if after else "public",
            "label": "",
            "actor": "",
            "parent": after["seq"] if after else None,
            "roll": json.loads(rollseal.to_json(roll)),
            "proofs": [*(after["proofs"] if after else ()), proof],
        }

    def post(self, record, *, opened=True):
        """Sign a roll record, sealed if it is secret, and return the record."""
        if record["visibility"] == "public":
            self.receipts.append(sign(record))
        else:
            proof, opening = record["proofs"][-1], b64(record)
            staked = {"ticket": proof["ticket"], "nonce": proof["nonce"], "digest": sha(opening)}
            self.add("sealed", seat=record["seat"], visibility=record["visibility"], **staked)
            self.receipts[-1] += f"~{opening}" * opened
        return record

    def declared(self, check="1d20", *, cutter=None, cut="cd" * 16, visibility="public", **fields):
        """Declare a roll, and return what makes its record once its turn has come."""
        options = {"secret": self.secret(), "nonce": "ab" * 16 + (cut if cutter else "")}
        options |= {name: fields.pop(name) for name in ("after", "choice") if name in fields}
        about = {
            "visibility": visibility,
            "seat": fields.get("seat", ANA),
            "actor": fields.pop("actor", ""),
        }
        draft = self.record(check, **options) | about
        terms = {name: draft[name] for name in ("actor", "label", "parent")}
        terms |= {name: draft["roll"][name] for name in ("check", "rev")}
        terms["choice"] = options.get("choice")
        text = "declared:" + json.dumps(terms, sort_keys=True, separators=(",", ":"))
        declaration = {
            "visibility": visibility,
            "ticket": ticket_for(options["secret"]),
            "pledge": sha("ab" * 16),
            "digest": seed_from(options["secret"], text).hex(),
            "cut": bool(cutter),
            "cutter": cutter and {"seat": cutter, "client": "ef" * 16},
            "answers": None,
        }
        self.add("declared", **declaration | fields)
        return lambda: self.record(check, **options) | about

    def reveal(self, record):
        return self.add("reveal", of=record["seq"], opening=b64(record))


CAL = {"id": "s3", "name": "Cal"}
SEAT_TRICKS = {
    "another name": lambda forge: forge.post(forge.record() | {"seat": BEN | {"name": "Ana"}}),
    "the host rolls": lambda forge: forge.post(forge.record() | {"seat": HOST}),
    "a player seats a GM": lambda forge: forge.notice("seat-created", CAL, "gm", seat=BEN),
    "a player revokes": lambda forge: forge.notice("seat-revoked", ANA, "gm", seat=BEN),
    "a GM restores": lambda forge: forge.notice("restored", None, None),
    "a GM restarts": lambda forge: forge.notice("restarted", None, None),
    "an id is given twice": lambda forge: forge.notice("seat-created", BEN | {"name": "Bo"}),
    "an invite makes a seat": lambda forge: forge.notice("seat-invited", CAL),
    "an invite promotes": lambda forge: forge.notice("seat-invited", BEN, "gm"),
    "a seat for the host": lambda forge: forge.notice("seat-created", HOST, "gm"),
}
"""Each adds an entry that no honest server would, to a ledger where Ben is a player."""


def _spelt_out(forge):
    """The digest is of the check as it is written, and not as the rules would write it."""
    record = forge.declared(cutter=BEN)()
    record["roll"]["check"]["data"] = {}
    forge.post(record)


def _declared_late(forge):
    forge.post(forge.record(secret=bytes(32)))
    forge.declared(ticket=ticket_for(bytes(32)))


def _changed_under_a_seal(forge):
    record = forge.declared(cutter=BEN, visibility="gm")() | {"label": "Another"}
    forge.reveal(forge.post(record, opened=False))


def _a_revoked_seat_cuts(forge):
    forge.notice("seat-revoked", BEN)
    forge.declared(cutter=BEN)


DECLARATION_TRICKS = {
    "a revoked seat cuts": _a_revoked_seat_cuts,
    "the roller cuts": lambda forge: forge.declared(cutter=ANA),
    "the host cuts": lambda forge: forge.declared(cutter=HOST),
    "a stranger cuts": lambda forge: forge.declared(cutter=CAL),
    "a cutter under another name": lambda forge: forge.declared(cutter=BEN | {"name": "Bo"}),
    "another seat rolls": lambda forge: forge.post(forge.declared()() | {"seat": BEN}),
    "a short cut": lambda forge: forge.post(forge.declared(cutter=BEN, cut="cd")()),
    "another character": lambda forge: forge.post(forge.declared()() | {"actor": "Bo"}),
    "a default spelt out": _spelt_out,
    "declared once spent": _declared_late,
    "changed under a seal": _changed_under_a_seal,
}
"""The same, for `bad_declaration`."""
