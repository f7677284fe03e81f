"""`--help`, and the commands that messages name, for people who don't program."""

import io
import re
import sys

import pytest

from rollseal_server.cli import main
from rollseal_server.cli.commands import load


def every_command(command, words=()):
    yield words
    for name, each in getattr(command, "commands", {}).items():
        yield from every_command(each, (*words, name))


def test_no_help_shows_a_type_and_every_option_is_explained(run):
    commands = list(every_command(load([])))
    assert ("seat", "admit") in commands
    for words in commands:
        page = run(*words, "--help").out
        assert not re.search(r"<(bool|str|int|path|list)|x>=|<=x|None", page), page
        assert not re.search(r"^  -\S+( [A-Z]+)?( +(By default|Or set).*)?\n(?!   )", page, re.M), (
            page
        )


def test_help_gives_choices_defaults_and_variables(run):
    page = " ".join(run("roll", "formula", "--help").out.split())
    assert "--visibility public|gm|blind Who sees it" in page
    assert "separate rolls. By default, 1." in page
    assert "Or set ROLLSEAL_INVITE." in page


@pytest.mark.parametrize("words", [["--help"], ["roll", "my.game"], ["doctor"], ["choose"]])
def test_whoever_has_only_run_py_is_told_to_type_that(words, tmp_path, monkeypatch, capfd):
    (tmp_path / ".venv").mkdir()
    (tmp_path / "run.py").touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / ".venv"))
    monkeypatch.setattr(sys, "argv", ["rollseal_server/__main__.py", *words])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))
    with pytest.raises(SystemExit):
        main()
    said = "".join(capfd.readouterr())
    assert " run.py " in said
    assert "rollseal " not in said
