"""The Foundry VTT module, as Foundry's installer wants it: a manifest, and a zip."""

import json
from functools import cache
from importlib.metadata import version
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from rollseal_server.http import WEB

MANIFEST = "/foundry/module.json"
ARCHIVE = "/foundry/module.zip"

_TEMPLATE = WEB / "foundry/module.json"
_ENGLISH = WEB / "elements/english.mjs"


def manifest(address: str) -> bytes:
    fields = json.loads(_TEMPLATE.read_bytes()) | {
        "version": version("rollseal"),
        "manifest": address.rstrip("/") + MANIFEST,
        "download": address.rstrip("/") + ARCHIVE,
    }
    return json.dumps(fields, indent=2).encode()


def archive(address: str) -> bytes:
    """Foundry looks for updates at the address in the zip's own manifest."""
    buffer = BytesIO(_code())
    with ZipFile(buffer, "a") as zipped:
        _add(zipped, "module.json", manifest(address))
    return buffer.getvalue()


@cache
def _code() -> bytes:
    """The folders keep their places side by side, so that relative imports hold."""
    buffer = BytesIO()
    with ZipFile(buffer, "w") as zipped:
        for folder in ("client", "elements", "foundry"):
            for path in sorted((WEB / folder).rglob("*")):
                if path.suffix in (".css", ".json", ".mjs") and path != _TEMPLATE:
                    _add(zipped, path.relative_to(WEB).as_posix(), path.read_bytes())
        _add(zipped, "lang/en.json", _language())
    return buffer.getvalue()


def _language() -> bytes:
    """The elements' table of wording, with "Card.again" at `ROLLSEAL`, `Card`, `again`."""
    table = _ENGLISH.read_text("utf-8").partition("export const ENGLISH =")[2]
    groups: dict[str, dict[str, str]] = {}
    for key, sentence in json.loads(table.rstrip().removesuffix(";")).items():
        group, name = key.split(".")
        groups.setdefault(group, {})[name] = sentence
    return json.dumps({"ROLLSEAL": groups}, indent=2, ensure_ascii=False).encode()


def _add(zipped: ZipFile, name: str, content: bytes) -> None:
    # A bare ZipInfo has a fixed date, so every node of a cluster serves the same bytes.
    entry = ZipInfo(name)
    entry.external_attr = 0o100644 << 16
    zipped.writestr(entry, content, ZIP_DEFLATED)
