"""Reading a ledger's past: in detail, an entry at a time, and by its links."""

import rollseal
from rollseal.protocol.replies import MAX_FRAME_OUT
from tests.browser.visits import changing

POOL = {"kind": "victory-pool", "characteristic": 5, "skill": 8, "difficulty": "tough"}


async def test_history_with_detail_gives_what_a_watch_gives(gm, ana, js):
    await gm.roll("1d6")
    for seat, visibility in ((gm, "gm"), (ana, "gm"), (ana, "blind"), (ana, "public")):
        await seat.roll(POOL, visibility=visibility)
    await gm.roll("1d6")
    watched, read, bare = await js(
        """const [watcher, reader] = [await connect(invite), await connect(invite)], watched = [];
        for await (const entry of watcher.watch({ after: 2 })) if (watched.push(entry) === 5) break;
        const range = { after: 2, before: 8 };
        const read = await collect(reader.history({ ...range, detail: true }));
        return [watched, read, await collect(reader.history(range))];""",
        invite=ana.invite,
    )
    assert read == watched
    assert [bool(each["detail"]) for each in read] == [True, False, True, False, True]
    assert [(each["seq"], each["text"]) for each in bare] == [(seq, None) for seq in range(3, 8)]


async def test_a_page_of_detail_is_cut_to_fit_a_frame(gm):
    for _ in range(13):
        await gm.roll("999d100")
    page = await gm.ask("history", after=0, detail=True)
    assert 1 < len(page["receipts"]) == len(page["texts"]) == len(page["details"]) < 14
    assert MAX_FRAME_OUT * 0.9 < len(gm.frames[-1].encode()) <= MAX_FRAME_OUT
    assert "details" not in await gm.ask("history", after=0)


async def test_entries_are_fetched_a_page_at_a_time_and_once(gm, relay, js):
    for _ in range(210):
        await gm.roll("1d6")
    receipts, past_the_end, own = await js(
        """const gm = await connect(invite), seqs = [205, 3, 200, 201, 1, 3];
        const found = await Promise.all(seqs.map((seq) => gm.entry(seq)));
        await gm.readFrom(1);
        const { seq } = await gm.roll("1d6");
        return [found.map(({ receipt }) => receipt), await gm.entry(900), await gm.entry(seq)];""",
        invite=relay.invite,
    )
    ledger = await gm.ledger()
    assert receipts == [ledger[seq - 1] for seq in (205, 3, 200, 201, 1, 3)]
    assert (past_the_end, own["receipt"]) == (None, ledger[211])
    assert [each["after"] for each in relay.sent("history") if each["after"] < 800] == [200, 0]


async def test_the_cache_drops_its_oldest_entries_but_knows_that_they_were_read(js):
    source = """const { EntryCache } = await import("./client/entry-cache.mjs");
        const cache = new EntryCache(), receipt = "x".repeat(3_000_000);
        for (const seq of [1, 2, 2, 3]) cache.keep({ seq, receipt });
        return [[1, 2, 3].map((seq) => !!cache.get(seq)), cache.gaps(1, 3), cache.gaps(1, 201)];"""
    assert await js(source) == [[False, True, True], [], [[3, 201], [200, 401]]]


async def test_reading_on_finds_a_step_that_the_server_does_not_point_out(gm, relay, js):
    rolled = (await gm.roll(POOL))["record"]
    await gm.choose(rolled["seq"], {"type": "accept"})
    relay.reply = changing("story", seqs=[2])
    assert await js(
        """const gm = await connect(invite);
        await gm.story(2);
        const told = gm.later(2).continuedBy;
        await gm.readFrom(2);
        return [told, gm.later(2).continuedBy];""",
        invite=relay.invite,
    ) == [None, 3]


async def test_a_receipt_from_elsewhere_is_never_given_back_as_an_entry(gm, ana, js):
    opened = (await gm.roll("1d6", visibility="gm"))["receipt"]
    entry = await js(
        """const ana = await connect(invite);
        await ana.cutOf(opened);
        return ana.entry((await verify(opened, ana.key)).place.seq);""",
        invite=ana.invite,
        opened=opened,
    )
    assert entry["receipt"] == opened.partition("~")[0]


async def test_a_wrong_number_is_named(gm_invite, js):
    faults = await js(
        """const gm = await connect(invite);
        const tries = [() => gm.entry(0), () => gm.readFrom("x"), () => gm.shortLink({})];
        return Promise.all([...tries, () => gm.history({ before: NaN }).next()].map(faultOf));""",
        invite=gm_invite,
    )
    assert [fault.split(" is ")[0] for fault in faults] == [
        "bad_request: seq",
        "bad_request: seq",
        "malformed: This",
        "bad_request: before",
    ]


async def test_short_links_are_pythons_and_lead_to_a_report_that_holds(gm_invite, js):
    async with rollseal.connect(gm_invite) as table:
        rolled = await table.roll("1d6", visibility="gm")
        reveal, link = await table.reveal(rolled.seq), table.short_link(rolled)
    links, story, key = await js(
        """const gm = await connect(invite), { parseLink, shortLink, fateOfReport } = rollseal;
        const links = [gm.shortLink(await gm.entry(2)), shortLink(gm.url.slice(0, -1), receipt)];
        const { url, entry } = parseLink(`See "${links[0]}".`);
        const key = await rollseal.fetchKey(url);
        const fate = await fateOfReport(await (await fetch(`${url}entries/${entry}`)).json(), key);
        return [links, fate.related.map(({ seq }) => seq), key];""",
        invite=gm_invite,
        receipt=rolled.receipt,
    )
    assert (links, key) == ([link, link], table.key)
    assert reveal.seq in story


async def test_with_on_retry_the_first_connection_is_waited_for(relay, js):
    refusals = [{"type": "error", "code": "unavailable", "message": "Not yet."}] * 2
    relay.reply = lambda reply: {"id": reply["id"], **refusals.pop()} if refusals else reply
    assert await js(
        """const heard = [];
        const gm = await connect(invite, { onRetry: (error) => heard.push(error.code) });
        return [...heard, gm.status];""",
        invite=relay.invite,
    ) == ["unavailable", "unavailable", "connected"]
