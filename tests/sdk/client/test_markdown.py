"""Messages for a chat, read back by a Markdown parser."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

import rollseal
from rollseal import Rolled, RollRecord, Seat, to_markdown

SEED, LINK = "00" * 32, "https://dice.example/verify#entry=ab/2/cd"
MARKUP = ["@everyone", "<@1>", "<#1>", "**", "_", "~~", "||", "```", "\\", "(x)", "<b>", "&amp;"]
MARKUP += ["https://x.io", "www.x.io", "# ", "- ", "1. ", "> ", "😀", "!", " ", "a"]
typed = st.lists(st.sampled_from(MARKUP), max_size=8).map("".join)


def rolled(formula, **about):
    stamp = {"v": 1, "table": "t", "seq": 2, "prev": "", "time": "", "seat": Seat("s", "GM")}
    fields = {"visibility": "public", "label": "", "actor": "", "parent": None, "proofs": ()}
    return Rolled(
        2, "", RollRecord(**stamp, **fields | about, roll=rollseal.roll(formula, seed=SEED))
    )


def read(message):
    """The tags in a message, and its text."""
    blocks = MarkdownIt().enable(["strikethrough", "table"]).parse(message)
    tokens = [each for block in blocks for each in block.children or [block]]
    text = "\n".join(
        "".join(each.content for each in block.children) for block in blocks if block.children
    )
    return [each.tag for each in tokens if each.tag and each.nesting >= 0], text


def test_a_roll():
    assert to_markdown(rolled("4d6kh3 * 2", actor="Ana", label="Strength"), link=LINK) == (
        f"Ana rolled (Strength): **4d6kh3 \\* 2 = 28** · [Verify](<{LINK}>)\n"
        "- 4d6kh3: 6, 1 (dropped), 6, 2 = 14"
    )
    assert to_markdown(rollseal.roll("1d6", seed=SEED)) == "**1d6 = 6**\n- 1d6: 6 = 6"


def test_another_seats_roll_names_the_seat():
    entry = rollseal.Entry(2, "", rolled("1d6", actor="Ana").record)
    assert to_markdown(entry).startswith("GM as Ana rolled: ")
    assert to_markdown(replace(entry, record=None)).startswith("An entry that only a newer")


@settings(max_examples=150)
@given(typed, typed, typed)
def test_users_text_stays_text(actor, label, note):
    shown = rolled(f"1d6[x{note}] # {note}", actor=actor, label=f"[{label}]({label})")
    tags, text = read(message := to_markdown(shown))
    assert tags == ["p", "strong", "ul", "li", "p"]
    assert not re.search(r"@[^\u200b]|://|www\.\w|(?<!\\)[<|]", message)
    assert str(shown.roll) in text.replace("\u200b", "")


@pytest.mark.parametrize("limit", [260, 500, 2000])
@pytest.mark.parametrize(
    "formula",
    ["999d20", " + ".join(["1d6[*😀@]"] * 80), f"{'1d6 * ' * 12}1d6 # {'_' * 200}"],
    ids=["dice", "terms", "comment"],
)
def test_it_fits_and_keeps_the_total_and_the_link(formula, limit):
    shown = rolled(formula, actor="*" * 100, label="😀" * 200)
    tags, text = read(message := to_markdown(shown, link=LINK, limit=limit))
    assert len(message.encode("utf-16-le")) // 2 <= limit
    assert tags[:3] == ["p", "strong", "a"]
    assert re.search(rf"(=|Total:) {shown.outcome.total}\b", text)


def test_an_error_stays_in_its_block():
    message = to_markdown(rollseal.InputError("```\n@everyone 😀" * 500))
    assert len(message.encode("utf-16-le")) // 2 <= 2000
    assert (read(message)[0], "@e" in message) == (["code"], False)


@pytest.mark.parametrize(
    ("check", "words"),
    [
        (
            rollseal.VictoryGoal(characteristic=5, skill=99),
            "Skill must be a whole number from 0 to 20.",
        ),
        ("1d6 + *", "  1d6 + *\n        ^"),
    ],
)
def test_an_error_is_in_a_players_words(check, words):
    with pytest.raises(rollseal.CheckError) as raised:
        rollseal.roll(check)
    assert to_markdown(raised.value).endswith(f"\n{words}\n```")


def test_wrong_arguments():
    with pytest.raises(rollseal.InputError, match="shown is a str"):
        to_markdown("1d6")
    with pytest.raises(rollseal.InputError, match="limit is 10, but must be at least 200"):
        to_markdown(rolled("1d6"), limit=10)
