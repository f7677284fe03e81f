"""A tabletop's client from nothing but a websocket and JSON: python bare_client.py "<invite>"

It checks that the seed is one that nobody chose.
docs/programming/records.md has the rest of a verifier.
"""

import base64
import hashlib
import hmac
import itertools
import json
import secrets
import sys
from urllib.parse import parse_qs

from websockets.sync.client import connect

address, _, fragment = sys.argv[1].partition("#")
invite = {name: values[0] for name, values in parse_qs(fragment).items()}
ids = itertools.count(1)

with connect(f"ws{address.removeprefix('http')}ws", proxy=None) as socket:

    def ask(kind, **fields):
        socket.send(json.dumps({"type": kind, "id": next(ids), **fields}))
        reply = json.loads(socket.recv())
        if reply["type"] == "error":
            sys.exit(f"{reply['code']}: {reply['message']}")
        return reply

    def spend(kind, **fields):
        ticket, nonce = tickets.pop(), secrets.token_hex(16)
        rolled = ask(kind, ticket=ticket, nonce=nonce, **fields)
        tickets.append(rolled["ticket"])
        record = json.loads(base64.urlsafe_b64decode(rolled["receipt"].split(".")[1] + "=="))
        secret = bytes.fromhex(record["proofs"][-1]["secret"])
        assert hashlib.sha256(secret).hexdigest() == ticket.partition(".")[2]
        seed = hmac.digest(secret, nonce.encode(), "sha256")
        assert seed.hex() == record["roll"]["steps"][-1]["seed"]
        print(rolled["text"])
        return record, rolled["receipt"]

    welcome = ask("hello", protocol=1, token=invite["token"])
    assert welcome["key"] == invite["key"], "This is not the server that the invite names."
    tickets = welcome["tickets"]

    check = {"kind": "victory-pool", "characteristic": 6, "skill": 7, "difficulty": "tough"}
    record, receipt = spend("roll", check=check, label="Shoot")
    # The outcome lists its own choices, so a client needs no rules.
    while choices := record["roll"]["outcome"]["choices"]:
        record, receipt = spend("choose", parent=record["seq"], choice=choices[0])
    print(receipt)
