"""Whole messages: their rolls, labels and dialect, and above all who is to see them."""

import pytest

import rollseal
from rollseal import read_macro
from rollseal.engine.checks import require_not_secret
from rollseal.local import admitted

TEMPLATE = "&{template:default} {{name=Axe}} {{Hit=[[1d20+5]]}} {{DC=[[8+2]]}} {{Hurt=[[1d8]]}}"


def refusal(text, **options):
    with pytest.raises(rollseal.CheckError) as raised:
        read_macro(text, **options)
    return raised.value


def means(rolls):
    return pytest.approx([float(rollseal.odds(each.check).mean) for each in rolls], abs=1e-3)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1d20+5 # a; b", [("", "1d20+5 # a; b")]),
        ("1d20+7; 1d8+4;", [("", "1d20+7"), ("", "1d8+4")]),
        ("1d20\uff1b1d8", [("", "1d20"), ("", "1d8")]),
        ("Hit: 1d20\r\n\r\n/r Hurt: 1d8", [("Hit", "1d20"), ("Hurt", "1d8")]),
        ("Axe (2 hands): 1d10", [("Axe (2 hands)", "1d10")]),
        ("d20+5 vs DC: 15", [("", "d20+5 vs DC: 15")]),
        ("2d6\n+3", [("", "2d6\n+3")]),
        ("6#4d6d1", [("", "4d6d1")] * 6),
        ("!rr 3 1d20+5", [("", "1d20+5")] * 3),
        ("/em swings\n/r 1d8", [("", "1d8")]),
        ("I hit [[1d20]] for [[1d8[fire]]].", [("I hit", "1d20"), ("for", "1d8[fire]")]),
        ("[[2d6]] damage (fire)", [("damage (fire)", "2d6")]),
        ("[[ [[1d4]]d6 ]]", [("", "[[1d4]]d6")]),
        ("[[1d4]]d6 + 1", [("", "[[1d4]]d6 + 1")]),
        ("Hit&#58;&nbsp;[[1d6]]", [("Hit", "1d6")]),
        ("[[2+3]]", [("", "2+3")]),
        (TEMPLATE, [("Axe: Hit", "1d20+5"), ("Axe: Hurt", "1d8")]),
        (TEMPLATE.replace(" {{", "\n{{"), [("Axe: Hit", "1d20+5"), ("Axe: Hurt", "1d8")]),
    ],
)
def test_the_rolls_and_their_labels(text, expected):
    rolls = read_macro(text)
    assert [(each.label, each.check.formula) for each in rolls] == expected
    assert {each.visibility for each in rolls} == {None}


@pytest.mark.parametrize(
    ("text", "kinds", "expected"),
    [
        ("/r 2d6r1", "formula", [7.833]),
        ("[[d20+4]]", "roll20", [14.5]),
        ("[[1d20cs>19+5]] for [[2d6r1]]", "roll20 roll20", [15.5, 8]),
        ("/gr 2d6r1", "roll20", [8]),
        ("/desc A trap!\n/r 1d20cs>19+5", "roll20", [15.5]),
        ("/r 2d6r1\n/r 5d6!!", "roll20 roll20", [8, 21]),
        ("/r 2d6r1 + ?{Bonus|1}", "roll20", [9]),
        ("[[/r 2d6r1]]", "formula", [7.833]),
        ("[[2d6x]]", "formula", [8.4]),
        ("!r 1d20+5 adv", "avrae", [18.825]),
    ],
)
def test_the_dialect_is_the_one_that_the_text_shows(text, kinds, expected):
    rolls = read_macro(text)
    assert ([each.check.kind for each in rolls], means(rolls)) == (kinds.split(), expected)


def test_a_dialect_that_is_asked_for_is_used_unless_the_text_is_plainly_of_another():
    assert means(read_macro("2d6r1", dialect="roll20")) == [8]
    assert means(read_macro("!r 4d6pl1", dialect="foundry")) == [12.245]
    assert [each.dialect for each in refusal("5d6!!", dialect="foundry").readings] == ["roll20"]


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("1d20; Gold: 3d6x5", 16, [[10.5, 52.5], [10.5, 12.6]]),
        ("[[5d10cs>7]] hits", 3, [[27.5], [1.5]]),
        ("[[2d6r1]]", 3, [[8], [7.833]]),
        ("1d6; 6d10!k3", 10, [[3.5, 26.542], [3.5, 23.302]]),
        ("2d6r1; 6d10!k3", 12, [[7.833, 23.302]]),
    ],
)
def test_a_reading_is_a_whole_message_whose_other_rolls_are_unchanged(text, column, expected):
    refused = refusal(text)
    assert (refused.reason, refused.column) == ("ambiguous", column)
    readings = [read_macro(each.formula, dialect=each.dialect) for each in refused.readings]
    assert list(map(means, readings)) == expected


@pytest.mark.parametrize(
    ("text", "data", "expected"),
    [
        ("1d20+?{Bonus|0} >= 12", {}, ["1d20+0 >= 12"]),
        ("1d20+?{Bonus|0} >= 12", {"Bonus": -3}, ["1d20+-3 >= 12"]),
        ("1d20+@{str} > ?{DC|Easy,10|Hard,20}", {"str": 2, "DC": "Hard"}, ["1d20+2 >= 20"]),
        ("/gmroll 1d20+?{Bonus|1} <= 12", {}, ["/gmroll 1d20+1 <= 12"]),
        ("I hit on [[1d20+?{Bonus|1} >= 12]]", {}, ["I hit on [[1d20+1 >= 12]]"]),
        ("1d20+@{str} >= 12; 1d8+@{str}", {"str": 2}, ["1d20+2 >= 12; 1d8+2"]),
        ("4d6 drop lowest + ?{Bonus|1}", {}, ["4d6dl + 1"]),
        # In Foundry's dialect, the second roll would be rerolled only once.
        ("1d20+@{str} >= 12; 2d6r1+@{str}", {"str": 2}, []),
        ("@{character_name} rolls [[1d20+@{str} >= 12]]", {"str": 2}, []),
    ],
)
def test_a_reading_in_another_dialect_has_roll20s_names_filled_in(text, data, expected):
    readings = refusal(text, data=data).readings
    assert [each.formula for each in readings] == expected
    for each in readings:
        first, *_ = read_macro(each.formula, data=data, dialect=each.dialect)
        assert rollseal.interpret(first.check).meaning == each.meaning
        assert first.visibility == ("gm" if "/gmroll" in text else None)


def test_attributes_may_name_attributes_and_numbers_stay_in_the_record():
    data = {"attack": "[[@{d20} + @{str}]]", "d20": "1d20", "str": 3, "unused": 1}
    [roll] = read_macro("@{character_name} attacks: @{attack}", data=data)
    assert roll.check == admitted("1d20 + @{str}", {"str": 3}, "roll20")[1]
    assert roll.label == "attacks"


@pytest.mark.parametrize(
    ("text", "data", "kept", "mean"),
    [
        ("1d20 + ?{Bonus|0}", {}, {"Bonus": 0}, 10.5),
        ("1d20 + ?{Bonus|0}", {"Bonus": 2}, {"Bonus": 2}, 12.5),
        ("1d20 ?{Bonus|+2}", {}, {"Bonus": "+2"}, 12.5),
        ("1d20 + ?{Bonus|@{pb}}", {"pb": "1d4"}, {}, 13),
        ("1d20 + ?{Cover|None,0|Half,-2}", {"Cover": "Half"}, {"Cover": "Half"}, 8.5),
        ("?{Roll|Plain,d6|Best,&#123;d6&#44;d6&#125;k1}", {"Roll": "Best"}, {}, 4.472),
        ("1d20 + ?{A|Yes,?{B&#124;3&#125;|No,0}", {"A": "Yes"}, {"B": 3}, 13.5),
        ("1d20 + ?{A|Yes,?{B&#124;3&#125;|No,0}", {"A": "No"}, {"A": "No"}, 10.5),
    ],
)
def test_a_query_takes_its_answer_or_its_default(text, data, kept, mean):
    rolls = read_macro(text, data=data)
    assert (rolls[0].check.data, means(rolls)) == (kept, [mean])


@pytest.mark.parametrize(
    ("text", "data", "words"),
    [
        ("", {}, "found the end"),
        ("hello", {}, 'found "hello"'),
        ("21#1d6", {}, "at most 20 rolls"),
        ("[[1d6]] " * 21, {}, "at most 20 rolls"),
        ("0#1d6", {}, "0 times"),
        ("1d6\n" + " " * 8000, {}, "at most 8,000 characters"),
        ("@{a}", {"a": "@{a}@{a}@{a}@{a}"}, "at most 8,000 characters"),
        ("@{a}", {"a": "@{b}", "b": "@{a}"}, "Does one name itself?"),
        ("1d6\n[[1d6", {}, "never closed"),
        ("1d6\n!power x", {}, "“!power” is a command"),
        ("1d6\n#fireball [[1d6]]", {}, "“#fireball” is a command"),
        ("/r 1d6\n%{Ana|attack}", {}, "no value for %{Ana|attack}"),
        ("[[1d6]] ?{More|No,|Yes,[[1d8]]}", {}, "one of No or Yes"),
        ("1d6 + ?{x|&#" + "9" * 5000 + ";}", {}, "characters long"),
        ("1d6 + ?{x}", {"x": 10**5000}, "data can't be written"),
        ("1d6 + ?{x}", {"x": [1]}, "data is"),
    ],
    ids=range(16),
)
def test_a_message_is_refused_whole(text, data, words):
    assert words in str(refusal(text, data=data))


@pytest.mark.parametrize(
    "options", [{"text": 5}, {"text": "1d6", "data": []}, {"text": "1d6", "dialect": "maiden"}]
)
def test_arguments_of_the_wrong_sort(options):
    with pytest.raises(rollseal.InputError):
        read_macro(**options)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/gmroll 1d20; 1d6\n1d8", ["gm", "gm", None]),
        ("1d20; /broll 1d6", [None, "blind"]),
        ("/gr 2#1d20", ["gm", "gm"]),
        ("/pr 1d20", ["public"]),
        ("/w gm /br 1d20", ["blind"]),
        ("/w gm [[/pr 1d20]]", ["gm"]),
        ("[[/gmr 1d20]] and [[/r 1d6]]", ["gm", None]),
        ('/w "GM" Look: [[1d20]]\n[[1d6]]', ["gm", None]),
        ("/w gm\n\n[[1d20]]\n[[1d6]]", ["gm", None]),
        ("/w gm Stealth:\n/r 1d20", ["gm"]),
        ("/w gm " + TEMPLATE.replace(" {{", "\n\n {{"), ["gm", "gm"]),
        ("A line</br>and [[1d6]] gp/gr", [None]),
    ],
)
def test_who_sees_each_roll(text, expected):
    assert [each.visibility for each in read_macro(text)] == expected


def full_width(text):
    return "".join("\u3000" if each == " " else chr(ord(each) + 0xFEE0) for each in text)


COMMANDS = {"/gmroll ": "gm", "/gr ": "gm", "/broll ": "blind", "/w gm ": "gm"}
SPELLINGS = [
    str,
    str.upper,
    full_width,
    lambda command: command.replace(" ", "\u00a0"),
    *(f"{blank}{{}}".format for blank in " \t\n\u00a0\u200b\u200e\u2060\u3000\ufeff"),
]
DISGUISES = [
    *(f"{before}{{}}".format for before in ["\u3164", "\u202e", "\0", "/r ", "Hit: ", "2#", "> "]),
    lambda command: f"/\u200d{command[1:]}",
    lambda command: f"{command[:2]}\u00ad{command[2:]}",
    lambda command: command.replace("g", "\U0001d420").replace("b", "\U0001d41b"),
    lambda command: command.replace("/", "&#47;"),
]
ROLLS = ["1d20+5", "[[1d20+5]]"]


@pytest.mark.parametrize("dialect", [None, "foundry", "avrae", "roll20"])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_secret_command_is_read_however_it_is_typed(command, dialect):
    for spelt in (spelling(command) for spelling in SPELLINGS):
        for text in (f"{spelt}1d20", "@{w}1d20", "?{Who|All,|GM,@{w}}1d20"):
            [roll] = read_macro(text, data={"w": spelt, "Who": "GM"}, dialect=dialect)
            assert roll.visibility == COMMANDS[command], (text, spelt)


@pytest.mark.parametrize("roll", ROLLS)
@pytest.mark.parametrize("command", COMMANDS)
def test_one_that_is_disguised_or_misplaced_refuses_the_message(command, roll):
    for spelt in (disguise(command) for disguise in DISGUISES):
        for text in (spelt + roll, "@{w}" + roll, f"{roll} # {spelt}"):
            assert refusal(text, data={"w": spelt}).readings == (), (text, spelt)


@pytest.mark.parametrize(
    "text",
    [
        "/w Bo [[1d20]]",
        "\u3164/w Bo [[1d20]]",
        "/sr 1d20",
        "/w gm /pr 1d20",
        "@{wtype}[[1d20]]",
        "\u200b@{whisper_name}" + TEMPLATE,
        "@{none}[[1d20]]",
        "?{Who|All,|GM,@{wtype}} [[1d20]]",
        "1d20 @note",
    ],
)
def test_so_does_any_other_doubt_about_who_may_see_it(text):
    assert refusal(text, data={"none": None, "note": "# /gmroll"}).readings == ()


@pytest.mark.parametrize("dialect", ["foundry", "avrae", "roll20"])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_formula_with_a_secret_command_is_never_rolled_in_public(command, dialect):
    for spelt in (each(command) for each in SPELLINGS + DISGUISES):
        for text in (f"{spelt}1d20", f"1d20 # {spelt}", "@w 1d20", "@{w} 1d20"):
            with pytest.raises(rollseal.CheckError):
                require_not_secret(*admitted(text, {"w": spelt}, dialect))
