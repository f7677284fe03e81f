"""Renaming a table in the JavaScript client."""

import pytest

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_every_seat_hears_of_a_new_name(site, table, js):
    names = await js(
        """const [gm, ana, host] = await Promise.all(invites.map((each) => connect(each)));
        const heard = () => new Promise((resolve) =>
          ana.addEventListener("rename", () => resolve(ana.table.name), { once: true }));
        const [first, { name }] = await Promise.all([heard(), gm.renameTable("Friday")]);
        const own = gm.table.name, tableId = gm.table.id;
        const [second] = await Promise.all([heard(), host.renameTable("Sunday", { tableId })]);
        [gm, ana, host].forEach((each) => each.close());
        return [name, own, first, second, host.table];""",
        invites=[table.invite, await table.seat("Ana"), site.host],
    )
    assert names == ["Friday", "Friday", "Friday", "Sunday", None]
