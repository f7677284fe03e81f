"""Joining, starting and deleting tables with the JavaScript client."""

from tests.support.strangers import serving

AT_HAND = """
  const { aboutServer, askedAs, isJoinLink, join, previewJoin, startTable } = rollseal;
  const items = new Map();
  const storage = {
    getItem: (name) => items.get(name) ?? null,
    setItem: (name, value) => items.set(name, value),
    removeItem: (name) => items.delete(name),
  };
  const fired = (client, type, fits) => new Promise((resolve) =>
    client.addEventListener(type, (event) => fits(event) && resolve(event.detail)));
"""


async def test_from_a_community_server_to_a_roll_and_a_deletion(js, tmp_path):
    async with serving(tmp_path, community=True, run_by="Ana") as server:
        found = await js(
            AT_HAND
            + """const { community } = await aboutServer(url);
            const gm = await connect((await startTable(url, "Friday")).invite);
            const { link } = await gm.joinLink(), told = [];
            const heard = fired(gm, "newcomers", ({ detail }) => detail.length);
            const joining = join(link, "Cleo", { onWaiting: (status) => told.push(status.digits) });
            const [newcomer] = await heard;
            await gm.admit(newcomer.id);
            const cleo = await connect((await joining).invite);
            const { record } = await cleo.roll("1d20"), preview = await previewJoin(link);
            const closed = fired(cleo, "status", () => cleo.status === "closed");
            await Promise.all([closed, gm.deleteTable()]);
            return [community.run_by, preview, `${told}` === newcomer.digits, record.seat.name,
              cleo.error.reason, isJoinLink(link), isJoinLink(gm.myLink)];""",
            url=server.url,
        )
    assert found == [
        "Ana",
        {"table": "Friday", "mode": "ask"},
        True,
        "Cleo",
        "deleted",
        True,
        False,
    ]


async def test_a_newcomer_leaves_and_comes_back(js, gm_invite):
    found = await js(
        AT_HAND
        + """const gm = await connect(invite), { link } = await gm.joinLink();
        const taken = await join(link, "GM", { storage }).catch((error) => error);
        const before = askedAs(link, storage), leaving = new AbortController();
        const leave = { storage, onWaiting: () => leaving.abort(), signal: leaving.signal };
        const left = await join(link, taken.suggestion, leave).catch((error) => error.name);
        await gm.admit((await gm.newcomers())[0].id);
        await gm.joinLink({ replace: true, mode: "off" });
        const back = await join(link, askedAs(link, storage), { storage });
        return [before, left, back.state, (await connect(back.invite)).seat.name,
          askedAs(link.replace("127.0.0.1", "localhost"), storage), await gm.joinLink()];""",
        invite=gm_invite,
    )
    assert found == [None, "AbortError", "admitted", "GM 2", None, {"link": None, "mode": "off"}]


async def test_refusals(js, gm_invite):
    *faults, kept = await js(
        AT_HAND
        + """const gm = await connect(invite), { link } = await gm.joinLink();
        const onWaiting = async () => gm.turnAway((await gm.newcomers())[0].id);
        return [
          await faultOf(() => join(link, "Cleo", { storage, onWaiting })),
          await faultOf(() => previewJoin(link.slice(0, -64) + "0".repeat(64))),
          await faultOf(() => join(link.split("&")[0], "Cleo")),
          await faultOf(() => connect(link)),
          await faultOf(() => startTable(gm.url, "Friday")),
          await faultOf(() => aboutServer("nowhere")),
          items.size,
        ];""",
        invite=gm_invite,
    )
    codes = "forbidden wrong_key bad_request bad_request forbidden bad_request"
    assert ([each.partition(":")[0] for each in faults], kept) == (codes.split(), 0)
    assert "This is a join link" in faults[3]
