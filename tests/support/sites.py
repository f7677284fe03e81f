"""Somebody else's web site, on another origin than the server's."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import ClassVar


class _Files(SimpleHTTPRequestHandler):
    extensions_map: ClassVar = {".js": "text/javascript", ".mjs": "text/javascript"}

    def log_message(self, *_):
        pass


@contextmanager
def static_site(folder):
    """Serves a folder, and gives its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as site:
        threading.Thread(target=site.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{site.server_port}/"
        finally:
            site.shutdown()
