"""Whole messages and their readings, in the client and in what the page and Foundry share."""

import msgspec
import pytest

import rollseal

SHEET = {"attack": "1d20 + @{str}", "str": 3, "who": "Bo", "Bonus for Bo": 2, "Inner": "high"}
SHEET |= {"dex": {"mod": 1}, "secret": "a doppelganger"}
MESSAGES = [
    "Attack: 1d20 # first\n/gmroll 2#1d6 + @dex.mod",
    "/w gm &{template:default} {{name=Bite}} {{hit=[[@{attack} + ?{Bonus for @{who}|0}]]}}",
    "1d6 + ?{Outer|?&#123;Inner&#124;low&#44;1&#124;high&#44;5&#125;}",
]


async def test_a_message_is_read_as_in_python_and_sends_only_what_it_names(js, relay):
    found = await js(
        """const table = await connect(invite);
        return Promise.all(messages.map((text) => table.readMacro(text, { data })));""",
        invite=relay.invite,
        messages=MESSAGES,
        data=SHEET,
    )
    in_python = [rollseal.read_macro(text, data=SHEET) for text in MESSAGES]
    assert found == msgspec.to_builtins(in_python)
    assert "doppelganger" not in str(relay.sent("read_macro"))


async def test_a_refusal_has_readings_that_can_be_rolled(gm, gm_invite, js):
    reasons, means, none = await js(
        """const table = await connect(invite), refusal = (asked) => asked.catch((error) => error);
        const [one, whole] = [table.roll("3d6x5"), table.readMacro("1d4; 3d6x5")].map(refusal);
        const [{ formula, dialect }] = (await whole).readings;
        const odds = (await table.readMacro(formula, { dialect })).map((r) => table.odds(r.check));
        const secret = refusal(table.roll("/gmroll 1d6", { dialect: "roll20" }));
        return [
          [(await one).reason, (await secret).reason],
          (await Promise.all(odds)).map(({ mean }) => mean),
          (await refusal(table.roll("1d6 + *"))).readings,
        ];""",
        invite=gm_invite,
    )
    assert (reasons, means, none) == (["ambiguous", "secret"], pytest.approx([2.5, 52.5]), [])
    assert len(await gm.ledger()) == 1


async def test_the_more_secret_of_the_text_and_the_form_holds(js):
    found = await js(
        """const { asPicked } = await import("./elements/forms/messages.mjs");
        return [null, "public", "gm", "blind"].map((named) =>
          ["public", "gm", "blind"].map((visibility) =>
            asPicked({ label: "", visibility: named }, { label: "", visibility }).visibility));"""
    )
    assert found == [["public", "gm", "blind"]] * 2 + [["gm", "gm", "blind"], ["blind"] * 3]


@pytest.mark.parametrize(
    ("formula", "typed", "asked", "mean"),
    [
        ("1d1 + ?{Bonus|2} + ?{Bonus}", {}, {"Bonus": "2"}, 5),
        ("1d1 + ?{Bonus|2}", {"?{Bonus|2}": "−3", "?{Bonus|0}": "9"}, {"Bonus": "−3"}, -2),
        ("1d1 + ?{Edge|+1,10|+2,20}", {}, {"Edge": "+1"}, 11),
        ("1d1 # @me\n1d1[@me] + @a", {"@a": "4"}, {"@a": "4"}, 5),
        ("Attack #1 [[1d1 + ?{Bonus|2}]]", {}, {"Bonus": "2"}, 3),
        ("2#1d1 + @a", {"@a": "1"}, {"@a": "1"}, 2),
        ("@{hit}", {"@hit": "1d1+@{a|b}", "@a|b": "2"}, {"@hit": "1d1+@{a|b}", "@a|b": "2"}, 3),
        (
            "?{With|Fist,1d1|Axe,1d1+@{str}}",
            {"?{With|Fist,1d1|Axe,1d1+@{str}}": "Axe", "@str": "4"},
            {"With": "Axe", "@str": "4"},
            5,
        ),
        (
            "1d1 + ?{Aid for @{who}|0}",
            {"@who": "Bo", "?{Aid for @{who}|0}": "7"},
            {"Aid for Bo": "7", "@who": "Bo"},
            8,
        ),
        (
            "1d1 + ?{A|Yes,?&#123;B&#124;3&#125;|No,0}",
            {"?{B|3}": "6"},
            {"A": "Yes", "B": "6"},
            7,
        ),
        ("1d1 + ?{A|Yes,?{B&#124;3&#125;|No,0}", {"?{B|3}": "6"}, {"A": "Yes", "B": "6"}, 7),
    ],
)
async def test_what_a_form_asks_for_is_what_is_rolled(gm_invite, js, formula, typed, asked, mean):
    found = await js(
        """const { rollsOf } = await import("./elements/forms/messages.mjs");
        const { variablesIn } = await import("./elements/forms/variables.mjs");
        const table = await connect(invite);
        const rolls = await rollsOf(table, { typed: { ...typed, formula } });
        const shown = variablesIn(formula, typed).map(({ caption, value }) => [caption, value]);
        return [Object.fromEntries(shown), (await table.odds(rolls.at(-1).check)).mean];""",
        invite=gm_invite,
        formula=formula,
        typed=typed,
    )
    assert found == [asked, mean]
