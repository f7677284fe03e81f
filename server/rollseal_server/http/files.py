"""The files that browsers load. They are read once, and kept compressed."""

import gzip
import re
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path

from rollseal_server.http import WEB
from rollseal_server.http.bundles import joined
from rollseal_server.http.copies import blank_copy

# Not `mimetypes`, which on Windows reads a registry that often calls JavaScript plain text.
TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".json": "application/json",
    ".mjs": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
}
_PAGES = {"/": "page/table.html", "/verify": "page/verify.html"}
_LINK = re.compile(r'\b(href|src)="([^"]+)(\.\w+)"')


class File:
    def __init__(self, text: str, suffix: str, *, is_named_by_hash: bool = False) -> None:
        self.content, self.kind = text.encode(), TYPES[suffix]
        self.hash = sha256(self.content).hexdigest()[:16]
        self.is_named_by_hash = is_named_by_hash

    @cached_property
    def compressed(self) -> bytes:
        return gzip.compress(self.content, compresslevel=6, mtime=0)


@cache
def served(web: Path = WEB) -> dict[str, File]:
    """Every file, by its path. A path is looked up here, and never joined to a folder."""
    # Other sites import the client and the elements as they are written.
    files = {
        f"/{path.relative_to(web).as_posix()}": File(path.read_text("utf-8"), path.suffix)
        for folder in ("client", "elements")
        for path in (web / folder).rglob("*")
        if path.suffix in TYPES
    }

    def named_by_hash(link: re.Match[str]) -> str:
        attribute, stem, suffix = link.groups()
        source = web / f"{stem}{suffix}"
        text = joined(source) if suffix == ".mjs" else source.read_text("utf-8")
        file = File(text, suffix, is_named_by_hash=True)
        files[f"/{stem}.{file.hash}{suffix}"] = file
        return f'{attribute}="{stem}.{file.hash}{suffix}"'

    for path, page in _PAGES.items():
        files[path] = File(_LINK.sub(named_by_hash, (web / page).read_text("utf-8")), ".html")
    files["/page/copy"] = File(blank_copy(), ".txt")
    return files
