"""The `rollseal` command, run as its users run it."""

import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from rollseal.protocol.invites import Invite
from rollseal_server.keys import Keys, read_secret

COMMAND = [sys.executable, "-m", "rollseal_server"]
_STATE = tempfile.TemporaryDirectory()
os.environ["XDG_STATE_HOME"] = _STATE.name  # For commands in this process, and in its children.

# A suite that is started in the background ignores Ctrl-C, and its children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def environment(**extra):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("ROLLSEAL_")}
    # Or each of the many processes would compile the whole project again.
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)
    return inherited | {"COLUMNS": "100", "NO_COLOR": "1"} | extra


def rollseal_command(*arguments, stdin="", env=None):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=environment(**env or {}),
        timeout=90,
    )


def health(server):
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("GET", "/healthz")
        return connection.getresponse().status


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class ServerProcess:
    """`rollseal serve` on loopback. It keeps its port across restarts.

    `gm` is the first table's invite, `host` the host's link, and `key` the public key.
    """

    def __init__(self, data, *options, port=0, env=None, command=COMMAND, serve=("serve",)):
        self.data, self.port = Path(data), port
        self._options, self.env = list(map(str, options)), env or {}
        self._command = [*command, *serve]
        self._log = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self._log.close()

    def launch(self, *options):
        where = ["--data", str(self.data), "--port", str(self.port)]
        self.process = subprocess.Popen(
            [*self._command, *where, *self._options, *options],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self._log,
            encoding="utf-8",
            env=environment(**self.env),
        )
        return self

    def ready(self):
        self.banner = ""
        while "Ctrl-C" not in self.banner:
            line = self.process.stdout.readline()
            assert line, f"The server did not start: {self.banner}{self.log}"
            self.banner += line
        self.url = re.search(r"running at (\S+)", self.banner)[1]
        self.key = re.search(r"public key is (\w+)", self.banner)[1]
        self.port = self.port or int(re.search(r":(\d+)/", self.url)[1])
        # As `rollseal links` gives them, without the cost of another process.
        keys = Keys(read_secret(self.data / "secret"))
        self.gm, self.host = (
            str(Invite(self.url, token, self.key)) for token in (keys.gm_token(""), keys.host_token)
        )
        return self

    def start(self, *options):
        return self.launch(*options).ready()

    def stop(self):
        """Press Ctrl-C, and return the exit status."""
        self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=20)
        return self.process.returncode

    def kill(self):
        if self.process.poll() is None:
            self.process.kill()
            self.process.wait()
        self.process.stdout.close()

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read()
