"""A real nginx and a real Caddy on loopback, in front of a test's server."""

import datetime
import ipaddress
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support import ROOT, missing
from tests.support.processes import free_port

_NGINX = """
daemon off; master_process off; pid pid; events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .;
    fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server { listen 127.0.0.1:%d; %s }
}
"""
_CADDY = """
{
    admin off
    auto_https off
    ocsp_stapling off
    servers {
        protocols h1 h2
    }
}
:%d {
    bind 127.0.0.1
    %s
}
"""


def documented(program, server):
    """What the manual says to put in a proxy's site, for this server."""
    manual = (ROOT / "docs/hosting/public-server.md").read_text("utf-8")
    lines = re.search(rf"^```{program}\n(.*?)^```", manual, re.S | re.M)[1]
    return lines.replace("8765", str(server.port))


def nginx(site, port=None):
    """Gives its address, with no last slash."""
    return _running("nginx", ["-e", "stderr", "-p", ".", "-c", "config"], _NGINX, site, port)


def caddy(site, port=None):
    """Gives its address, with no last slash."""
    arguments = ["run", "--adapter", "caddyfile", "--config", "config"]
    return _running("caddy", arguments, _CADDY, site, port)


@contextmanager
def _running(name, arguments, template, site, port):
    program = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if not program:
        missing(f"{name} is not installed. On Debian: apt-get install {name}")
    port = port or free_port()
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        Path(folder, "config").write_text(template % (port, site), "utf-8")
        homes = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], folder)
        process = subprocess.Popen(
            [program, *arguments], cwd=folder, env=os.environ | homes, stdout=log, stderr=log
        )
        try:
            while not _is_open(port):
                if process.poll() is not None:
                    log.seek(0)
                    raise AssertionError(f"{name} did not start: {log.read()}")
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()


def _is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def self_signed(path):
    """Write a certificate for 127.0.0.1 and its private key, in one PEM file."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(loopback, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.write_bytes(certificate.public_bytes(pem) + private)
    return path
