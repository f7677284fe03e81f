"""What the files that browsers load may not say."""

import re

from rollseal.engine.manifest import manifest_of
from rollseal.engine.registry import installed
from rollseal_server.http import WEB

INNOCENT = {
    # The types of the built-in kinds, for editors. They are comments, so nothing runs on them.
    "client/kinds.mjs": r"/\*\*.*?\*/",
    # As a dialect, with its pattern for @ names.
    "client/generated.mjs": r'^  "roll20": ',
}


def test_no_browser_file_names_a_game_system():
    kinds = set(installed()) - {"formula", "external"}
    names = {*kinds, *(manifest_of(installed()[kind][0]).title.lower() for kind in kinds)}
    texts = {
        path.relative_to(WEB).as_posix(): path.read_text("utf-8").lower()
        for path in WEB.rglob("*.*")
    }
    for file, innocent in INNOCENT.items():
        texts[file] = re.sub(innocent, "", texts[file], flags=re.S | re.M)
    assert [(file, name) for file, text in texts.items() for name in names if name in text] == []


def test_stylesheets_are_ascii():
    """A browser reads one in its page's encoding, and a tabletop's page may declare none."""
    assert [path for path in WEB.rglob("*.css") if not path.read_bytes().isascii()] == []
