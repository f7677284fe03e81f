"""The JavaScript client joins the server's runs into one spreadsheet, and one list of totals."""

from rollseal_server.ledger import summaries
from tests.browser.visits import changing
from tests.support.games import POOL


async def test_totals_are_asked_for_only_since_the_last_time(js, relay, monkeypatch):
    monkeypatch.setattr(summaries, "MAX_HISTORY", 2)
    found = await js(
        """const table = await connect(invite), found = [];
        for (let turn = 0; turn < 2; turn++) {
          for (const actor of ["Erian", "Bo"]) await table.roll(check, { actor, visibility: "gm" });
          const both = await Promise.all([table.spent(), table.spent()]);
          found.push(...both.map((all) => all.map(({ actor, points }) => `${actor} ${points}`)));
        }
        return [found, await table.spreadsheet(), await table.spreadsheet({ open: true })];""",
        invite=relay.invite,
        check=POOL | {"wyrd": 3, "extra_dice": 2},
    )
    totals, sealed, opened = found
    assert totals == [["Erian 2", "Bo 2"]] * 2 + [["Erian 4", "Bo 4"]] * 2
    assert sorted(each["after"] for each in relay.sent("spent")) == [0, 0, 2, 2, 3, 3]
    assert [(each.count("\r\n"), "Erian" in each) for each in (sealed, opened)] == [
        (6, False),
        (6, True),
    ]

    relay.reply = changing("spreadsheet", through=0)
    asking = "return faultOf(async () => (await connect(invite)).spreadsheet());"
    assert (await js(asking, invite=relay.invite)).startswith("gap:")
