"""Configuring a table in the JavaScript client."""


async def test_every_seat_hears_of_each_change_and_of_a_rename_only_if_it_is_one(gm_invite, js):
    events, own, seen = await js(
        """const gm = await connect(invite);
        const ana = await connect((await gm.createSeat("Ana")).invite), events = [];
        for (const type of ["table", "rename"]) ana.addEventListener(type, () => events.push(type));
        const heard = () => new Promise((resolve) =>
          ana.addEventListener("table", resolve, { once: true }));
        await Promise.all([heard(), gm.configureTable({ systems: ["formula"], dialect: "avrae" })]);
        await gm.configureTable({ dialect: "avrae" });
        await Promise.all([heard(), gm.configureTable({ dialect: null })]);
        await Promise.all([heard(), gm.renameTable("Friday")]);
        return [events, gm.table, ana.table];""",
        invite=gm_invite,
    )
    assert events == ["table", "table", "table", "rename"]
    unset = {"dialect": None, "expires": None}
    assert own == seen == {"id": own["id"], "name": "Friday", "systems": ["formula"], **unset}
