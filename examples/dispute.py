"""A whole dispute: start a server, roll, doctor the receipt, see it caught, replay the true one."""

import base64
import json
import subprocess
import sys
import tempfile

import rollseal

ROLLSEAL = [sys.executable, "-m", "rollseal_server"]


def doctored(receipt: str) -> str:
    header, payload, signature = receipt.split(".")
    record = json.loads(base64.urlsafe_b64decode(payload + "=="))
    record["roll"]["outcome"]["total"] += 10
    forged = base64.urlsafe_b64encode(json.dumps(record).encode()).decode().rstrip("=")
    return f"{header}.{forged}.{signature}"


with tempfile.TemporaryDirectory() as data:
    serve = [*ROLLSEAL, "serve", "--data", data, "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            next(line for line in server.stdout if "is running" in line)
            links = subprocess.check_output([*ROLLSEAL, "links", "--data", data, "--json"])
            invite = json.loads(links)["gm"]
            with rollseal.connect_blocking(invite) as table:
                rolled = table.roll("1d20 + 5", label="Leap the chasm")
        finally:
            server.terminate()

print("The server has stopped. A player claims to have rolled ten higher:\n", flush=True)
subprocess.run([*ROLLSEAL, "verify", doctored(rolled.receipt), "--key", table.key])
print("\nThe GM replays the true receipt:\n", flush=True)
subprocess.run([*ROLLSEAL, "replay", rolled.receipt, "--key", table.key], check=True)
