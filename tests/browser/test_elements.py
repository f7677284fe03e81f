"""The elements as a module's author meets them: in a page of their own, on another origin."""

import json
import re
import shutil

import pytest
from playwright.async_api import expect

import rollseal
from rollseal.wording.phrases import PHRASES
from rollseal_server.http import WEB
from tests.browser.acts import ask_to_join
from tests.browser.visits import Relay, Table, changing
from tests.support import ROOT
from tests.support.sites import static_site

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.slow]

POOL = {"kind": "victory-pool", "characteristic": 5, "skill": 8, "difficulty": "tough"}
MARKUP = "<img src=x onerror=alert(1)>"
HOST_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><link rel="icon" href="data:,">
    <title>A tabletop</title><main></main>"""
PRELUDE = """
    window.main = document.querySelector("main");
    window.add = (name, properties, parent = main) =>
      parent.appendChild(Object.assign(document.createElement(`rollseal-${name}`), properties));
    window.heard = [];
    for (const type of ["entry", "made", "answer", "verify", "my-link", "error"]) {
      document.addEventListener(`rollseal-${type}`, ({ target, detail }) =>
        heard.push([type, target.localName, detail?.entry?.seq ?? detail?.asked?.seq ?? null]));
    }"""


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory):
    """Another site, with a copy of the client and the elements under /copy."""
    folder = tmp_path_factory.mktemp("elsewhere")
    (folder / "index.html").write_text(HOST_PAGE)
    for name in "client", "elements":
        shutil.copytree(WEB / name, folder / "copy" / name)
    with static_site(folder) as address:
        yield address


@pytest.fixture
def host(site, table, visit, elsewhere):
    """Opens the other site with a `client`, and runs a script there. `add` makes an element."""

    async def open_page(script="", *, invite=table.invite, defined=True, relay=None, **values):
        page = await visit(elsewhere, relay=relay)
        await run(
            page,
            f"""{PRELUDE}
            window.connect = (await import(`${{url}}client/rollseal.mjs`)).connect;
            window.define = () => import(`${{url}}client/elements.mjs`);
            window.client = await connect(invite);
            if (defined) await define();""",
            url=site.url,
            invite=invite,
            defined=defined,
        )
        await run(page, script, **values)
        return page

    return open_page


async def run(page, script, **values):
    return await page.evaluate(f"async ({{ {', '.join(values)} }}) => {{ {script} }}", values)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


async def roll(within, formula):
    await within.get_by_label("Dice formula").fill(formula)
    await button(within, "Roll").click()


async def styled(within):
    await expect(within.locator(".rs-card").first).to_have_css("border-top-style", "solid")


async def outlast_a_move(page):
    await page.clock.fast_forward(1500)


async def test_the_sample_in_the_docs(site, table, visit, elsewhere):
    sample, _ = re.findall(
        r"(?s)```html\n(.*?)```", (ROOT / "docs/programming/elements.md").read_text("utf-8")
    )
    shorter = re.sub(r".*addEventListener.*\n", "", sample)
    assert shorter in (ROOT / "README.md").read_text("utf-8")
    page = await visit(elsewhere)
    page.on("dialog", lambda prompt: prompt.accept(table.invite))
    await page.set_content(HOST_PAGE + sample.replace("http://127.0.0.1:8765/", site.url))
    async with page.expect_console_message(lambda line: line.text == "GM rolled: 1d1 + 6 = 7"):
        await roll(page, "1d1 + 6")
    await expect(page.locator("rollseal-log .rs-total")).to_have_text("7")


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("table", "Earlier"),
        ("roller", "Who sees it"),
        ("log", "Earlier"),
        ("seats", "Game master · connected"),
        ("ledger", "All 2 entries are in their place"),
        ("call-form", "Who rolls"),
    ],
)
async def test_an_element_needs_only_a_client(table, host, name, shown):
    await table.gm.roll("1d6", label="Earlier")
    page = await host("add(name, { client })", name=name)
    await expect(page.get_by_text(shown)).to_be_visible()


async def test_an_element_is_empty_until_it_has_something_to_show(table, host):
    receipt = (await table.gm.roll("1d1 + 6"))["receipt"]
    page = await host("window.three = ['roll', 'report', 'odds'].map((n) => add(n, { client }))")
    await expect(page.locator("main > * > *")).to_have_count(0)
    script = "three[0].receipt = three[1].receipt = receipt; three[2].check = '2d6 >= 7'"
    await run(page, script, receipt=receipt)
    await expect(page.locator("rollseal-roll .rs-total")).to_have_text("7")
    await expect(page.locator("rollseal-report")).to_contain_text("Valid roll")
    await expect(page.locator("rollseal-odds")).to_contain_text("58.3% chance of success")
    await run(page, "three[2].check = '2d6 +'")
    await expect(page.locator("rollseal-odds .rs-problem")).to_be_visible()
    await run(page, "for (const each of three) each.client = null")
    await expect(page.locator("main > * > *")).to_have_count(0)


@pytest.mark.parametrize("name", ["table", "roller", "log", "ledger", "call-form", "roll"])
async def test_an_element_that_needs_a_seat_says_so_to_the_host(site, host, name):
    page = await host("add(name, { client })", invite=site.host, name=name)
    await expect(page.locator("main")).to_have_text(re.compile("^The host's link has no seat"))


@pytest.mark.parametrize(
    "given",
    [
        "{ entry: rolled }",
        "{ entry: (await Array.fromAsync(client.history())).at(-1) }",
        "{ receipt: rolled.receipt }",
        '{ receipt: `Look: "${rolled.receipt}"` }',
    ],
    ids=["entry", "no detail", "receipt", "pasted"],
)
async def test_a_card(host, given):
    page = await host(f"""
        const rolled = await client.roll("2d1kh + 6", {{ label: "Climb" }});
        add("roll", {{ client, ...{given} }});""")
    await expect(page.get_by_role("heading")).to_have_text("Climb")
    await expect(page.locator(".rs-total")).to_have_text("7")
    await expect(page.get_by_role("img", name="d1: 1, dropped")).to_be_visible()


async def test_a_card_keeps_the_focus_when_the_rest_of_its_dice_are_shown(host):
    page = await host('add("roll", { client, entry: await client.roll("30d6") })')
    await button(page, "6 more").press("Enter")
    await expect(page.locator(".rs-die")).to_have_count(30)
    await expect(page.locator("rollseal-roll")).to_be_focused()


async def test_a_card_shows_nothing_of_a_doctored_receipt(table, host):
    ours, other = [(await table.gm.roll(each))["receipt"].split(".") for each in ("1d1", "1d1+99")]
    doctored = ".".join([*other[:-1], ours[-1]])
    page = await host("add('roll', { client, receipt })", receipt=doctored)
    await expect(page.locator(".rs-problem")).to_contain_text("signature")
    await expect(page.locator(".rs-card")).to_have_count(0)


async def test_a_card_shows_nothing_of_another_tables_roll(site, host):
    async with Table.made(site) as other:
        script = """const entry = await (await connect(other)).roll("1d6");
            add("roll", { client, receipt: entry.receipt });
            add("roll", { client, entry });"""
        page = await host(script, other=other.invite)
    refusal = "This receipt is from another table."
    await expect(page.locator("rollseal-roll")).to_have_text([refusal, refusal])


async def test_a_secret_roll_is_shown_only_with_its_opening(table, host):
    receipt = (await table.gm.roll("1d1 + 6", visibility="gm"))["receipt"]
    page = await host(
        "for (const receipt of receipts) add('roll', { client, receipt })",
        invite=await table.seat("Ana"),
        receipts=[receipt, receipt.split("~")[0]],
    )
    opened, sealed = await page.locator("rollseal-roll").all()
    await expect(opened.locator(".rs-total")).to_have_text("7")
    await expect(sealed).to_contain_text("A sealed roll.")
    await expect(sealed.locator(".rs-die")).to_have_count(0)


async def test_a_card_knows_that_its_step_was_replaced_long_ago(table, host):
    first = (await table.gm.roll(POOL))["receipt"]
    await table.gm.choose(2, {"type": "accept"})
    for _ in range(40):
        await table.gm.roll()
    page = await host("add('roll', { client, receipt })", receipt=first)
    await expect(page.locator(".rs-superseded")).to_contain_text("Continued in #3")
    await expect(button(page, "Accept the result")).to_have_count(0)


async def test_a_card_has_the_choices_until_there_is_a_roller(site, table, host):
    page = await host("add('roll', { client, entry: await client.roll(check) })", check=POOL)
    card = page.locator("main > rollseal-roll")
    await expect(button(card, "Accept the result")).to_be_visible()
    await page.clock.install()
    await run(page, "window.roller = add('roller', { client })")
    await expect(button(card, "Make your choice")).to_be_visible()
    await run(page, "roller.remove()")
    await outlast_a_move(page)
    await button(card, "Accept the result").click()
    await expect(card).to_contain_text("Continued in #")
    assert len(rollseal.verify((await table.gm.ledger())[-1], site.key).roll.steps) == 2


async def test_properties_may_be_set_before_the_tags_are_defined(host):
    script = """add("roll", { client, entry: await client.roll("1d1 + 6") });
        window.roller = add("roller", { draft: { label: "Sneak" }, client });
        await define();"""
    page = await host(script, defined=False)
    await expect(page.locator(".rs-total")).to_have_text("7")
    await expect(page.get_by_label("What for")).to_have_value("Sneak")
    await run(page, "roller.draft = { label: 'Hide' }")
    await expect(page.get_by_label("What for")).to_have_value("Hide")


async def test_a_second_copy_uses_the_first_ones_elements(table, host):
    script = """const { translate } = await import("/copy/client/elements.mjs");
        const { connect } = await import("/copy/client/rollseal.mjs");
        translate("en", { "Roller.form": "Throw the bones" });
        add("roller", { client: await connect(invite) });"""
    page = await host()
    await run(page, script, invite=table.invite)
    form = page.get_by_role("form", name="Throw the bones")
    await roll(form, "1d6 +")
    await expect(form.get_by_role("alert")).to_be_visible()
    await expect(form.get_by_label("Dice formula")).to_have_attribute("aria-invalid", "true")
    await roll(form, "1d1 + 6")
    await expect(form.locator(".rs-total")).to_have_text("7")
    await expect(page.locator("link[rel=stylesheet]")).to_have_count(1)


async def test_elements_share_one_watch(table, host):
    relay = Relay()
    script = "for (const name of ['table', 'log', 'log', 'roller']) add(name, { client })"
    page = await host(script, relay=relay)
    await table.gm.roll("1d1 + 6")
    await expect(page.locator("rollseal-log .rs-total")).to_have_text(["7"] * 3)
    assert len(relay.sent("watch")) == 1


PLACES = {
    "page": "document.body",
    "shadow root": "main.appendChild(document.createElement('div')).attachShadow({ mode: 'open' })",
    "window": "open().document.body",
}


@pytest.mark.parametrize("place", PLACES)
async def test_an_element_that_is_moved_keeps_its_state_and_works(table, host, place):
    page = await host("window.whole = add('table', { client })")
    await page.clock.install()
    await page.get_by_label("Find").fill("lock")
    await page.get_by_label("What for").fill("Pick the lock")
    await run(page, f"window.form = whole.querySelector('form'); {PLACES[place]}.append(whole)")
    await outlast_a_move(page)
    there = await _popup(page) if place == "window" else page
    assert await run(page, "return whole.contains(form)")
    await expect(there.get_by_label("Find")).to_have_value("lock")

    await roll(there, "1d1 + 6")
    await expect(there.locator("rollseal-log h3")).to_have_text("Pick the lock")
    await table.gm.roll("1d1 + 8", label="Break the lock")
    await expect(there.locator("rollseal-log .rs-total")).to_have_text(["9", "7"])
    await styled(there)
    await button(there, "Verify").first.click()
    await expect(there.get_by_role("dialog")).to_contain_text("Valid roll")
    await styled(there.get_by_role("dialog"))


async def _popup(page):
    pages = page.context.pages
    return pages[1] if len(pages) > 1 else await page.context.wait_for_event("page")


async def test_a_page_that_redraws_around_an_element_leaves_it_styled(table, host):
    await table.gm.roll()
    page = await host(
        f"window.log = add('log', {{ client }}, window.root = {PLACES['shadow root']})"
    )
    await styled(page)
    await run(page, "root.replaceChildren(log); log.className = 'mine'")
    await styled(page)


async def test_a_removed_element_stops_listening_and_catches_up_when_put_back(table, host):
    page = await host("add('log', { client }); window.gone = add('log', { client })")
    await expect(page.locator(".rs-notice")).to_have_count(2)
    await page.clock.install()
    await run(page, "gone.remove(); gone.addEventListener('rollseal-entry', () => heard.push(0))")
    await outlast_a_move(page)
    await table.gm.roll("1d1 + 6")
    await expect(page.locator(".rs-total")).to_have_text("7")
    rows = await run(page, "return gone.querySelectorAll('li').length")
    assert (rows, await run(page, "return heard")) == (1, [["entry", "rollseal-log", 2]])
    await run(page, "main.append(gone)")
    await expect(page.locator(".rs-total")).to_have_text(["7", "7"])


async def test_an_alarm_outlives_the_element_that_showed_it(table, host):
    relay = Relay()
    script = "window.first = add('roller', { client }); add('log', { client })"
    page = await host(script, relay=relay)
    await expect(page.locator(".rs-notice")).to_be_visible()
    await page.clock.install()
    relay.reply = changing("entry", receipt="no receipt")
    await table.gm.roll()
    alarm = "New rolls can no longer be shown"
    await expect(page.locator("rollseal-roller")).to_contain_text(alarm)
    assert await run(page, "return heard") == [["error", "rollseal-log", None]]
    await run(page, "first.remove()")
    await outlast_a_move(page)
    await expect(page.locator("rollseal-log")).to_contain_text(alarm)


async def test_a_new_client_takes_an_element_to_its_table(site, table, host):
    await table.gm.roll(label="Here")
    page = await host("window.whole = add('table', { client }); add('log', { client })")
    labels = page.locator("rollseal-table rollseal-log h3")
    await expect(labels).to_have_text(["Here"])
    async with Table.made(site) as other:
        await other.gm.roll(label="There")
        await run(page, "whole.client = await connect(invite)", invite=other.invite)
        await table.gm.roll(label="Here again")
        await expect(page.locator("main > rollseal-log h3").first).to_have_text("Here again")
        await page.get_by_label("What for").fill("There again")
        await roll(page, "1d6")
        await expect(labels).to_have_text(["There again", "There"])
    assert len(await table.gm.ledger()) == 3


async def test_an_attribute_may_be_changed_later(host):
    page = await host("window.card = add('roll', { client, entry: await client.roll('1d6') })")
    await expect(button(page, "Verify")).to_be_visible()
    await run(page, "card.toggleAttribute('compact')")
    await expect(button(page, "Verify")).to_have_count(0)


async def test_a_theme_reaches_an_elements_dialogs(table, host):
    await table.gm.roll("1d20")
    theme = """--rollseal-page: rgb(1, 1, 1); --rollseal-panel: rgb(2, 2, 2);
        --rollseal-ink: rgb(250, 250, 250); --rollseal-accent: rgb(255, 200, 0);
        --rollseal-radius: 3px; --rollseal-font: Georgia"""
    page = await host("main.style = theme; add('table', { client })", theme=theme)
    await expect(button(page, "Roll")).to_have_css("background-color", "rgb(255, 200, 0)")
    await button(page, "Verify").click()
    await expect(page.get_by_role("dialog")).to_have_css("background-color", "rgb(1, 1, 1)")
    for card in page.locator("main .rs-card"), page.locator("dialog .rs-card"):
        await expect(card).to_have_css("background-color", "rgb(2, 2, 2)")
        await expect(card).to_have_css("color", "rgb(250, 250, 250)")
        await expect(card).to_have_css("border-radius", "3px")
        await expect(card).to_have_css("font-family", "Georgia")


STYLES_OF = """(elements) => elements.map((element) => {
    const style = getComputedStyle(element);
    return Object.fromEntries([...style].map((name) => [name, style.getPropertyValue(name)]));
})"""


async def test_the_stylesheet_leaves_the_page_alone(table, host):
    await table.gm.roll()
    markup = """<h1>A</h1><p hidden>B</p><ul><li><a href="#">C</a><small>D</small></li></ul>
        <input placeholder="E"><select></select><button aria-busy aria-pressed="true">F</button>
        <details><summary>G</summary></details><dialog></dialog>
        <b data-tone="bad" class="rs-card">H</b>"""
    page = await host("main.innerHTML = markup", markup=markup)
    own = page.locator("main, main *")
    before = await own.evaluate_all(STYLES_OF)
    await run(page, "add('log', { client }, document.body)")
    await styled(page.locator("rollseal-log"))
    assert await own.evaluate_all(STYLES_OF) == before


HOST_CSS = """
    * { margin: 0; padding: 0; border: 0 solid; box-sizing: content-box }
    main { color: red; font: italic 700 22px/3 serif; text-align: center; letter-spacing: 2px;
      text-transform: uppercase; text-shadow: 1px 1px red; white-space: nowrap }
    header, footer, section, article, form, details, fieldset { padding: 2rem; background: red }
    h2, h3, p, li, label, summary { margin: 1rem; color: red; text-transform: uppercase }
    li { float: left } label, svg { display: block } span, small, strong { font-size: 2rem }
    button, input, select, textarea { width: 100%; height: 4rem; box-shadow: 0 0 4px red }
    input { appearance: none } svg { max-width: 100%; height: auto; vertical-align: middle }"""
LOOKS_OF = """(elements) => elements.filter((each) => each.checkVisibility()).map((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const { color, background, boxShadow, textShadow, font } = getComputedStyle(element);
    const box = [x, y, width, height].map(Math.round);
    return [element.localName, box, color, background, boxShadow, textShadow, font].join(" ");
})"""


async def test_a_pages_rules_for_tags_do_not_show_through(table, host):
    await table.gm.roll("4d6kh3", label="Strength")
    page = await host("document.body.style.margin = 0; add('table', { client })")
    await styled(page)
    await expect(page.locator("[aria-busy]")).to_have_count(0)
    inside = page.locator("rollseal-table *")
    before = await inside.evaluate_all(LOOKS_OF)
    await page.add_style_tag(content=HOST_CSS)
    assert await inside.evaluate_all(LOOKS_OF) == before


async def test_a_translation_falls_back_from_region_to_language_to_english(host):
    page = await host("""
        const { translate } = await define();
        translate("de", { "Roller.roll": "Würfeln", "Form.label": "Wofür", "Card.verify": "<b>" });
        translate("de-AT", { "Roller.roll": "Wiafln", "Audit.sound": "Ja, alle {count}." });
        translate("de", { "Audit.rolled": "{count} Würfel", "Audit.rolled_one": "Ein Würfel" });
        translate("de", { "Verdict.validWhy": "Alles stimmt." });
        add("roller", { client });
        window.ledger = add("ledger", { client });""")
    await expect(button(page, "Wiafln")).to_be_visible()
    await expect(page.get_by_label("Wofür")).to_be_visible()
    await expect(page.get_by_text("Who sees it")).to_be_visible()
    await expect(page.get_by_text("Ja, alle 1.")).to_be_visible()
    await run(page, "await client.roll('1d6')")
    await expect(page.get_by_text("Ein Würfel")).to_be_visible()
    await run(page, "await client.roll('2d8'); add('log', { client })")
    await expect(page.get_by_text("3 Würfel")).to_be_visible()
    await expect(button(page, "<b>")).to_have_count(2)
    await button(page, "<b>").first.click()
    await expect(page.locator(".rs-verdict")).to_contain_text("Alles stimmt.")


async def test_the_elements_say_these_in_the_words_of_the_commands():
    source = (WEB / "elements/english.mjs").read_text("utf-8")
    for name in ("holds", "missing", "restored", "ends"):
        assert json.dumps(PHRASES[name]) in source


async def test_a_roll_is_told_once_by_its_roller_and_once_by_the_log(table, host):
    invite = await table.seat("Ana")
    page = await host("add('table', { client })", invite=invite)
    await roll(page, "1d6")
    await expect(page.locator("rollseal-log .rs-card")).to_have_count(1)
    await table.gm.roll()
    await expect(page.locator("rollseal-log .rs-card")).to_have_count(2)
    assert sorted(await run(page, "return heard")) == [
        ["entry", "rollseal-log", 3],
        ["entry", "rollseal-log", 4],
        ["made", "rollseal-roller", 3],
    ]


@pytest.mark.parametrize("event", ["answer", "verify"])
async def test_a_page_can_put_its_own_window_in_place_of_a_dialog(host, event):
    script = """const entry = await client.call("1d20", { seats: [client.seat.id] });
        add("roll", { client, entry });
        main.addEventListener(`rollseal-${event}`, (e) => e.preventDefault(), { once: true });"""
    page = await host(script, event=event)
    await button(page, event.title()).click()
    assert await run(page, "return heard") == [[event, "rollseal-roll", 2]]
    await expect(page.get_by_role("dialog")).to_have_count(0)
    await button(page, event.title()).click()
    await expect(page.get_by_role("dialog")).to_be_visible()


async def test_a_call_is_answered_in_a_roller_of_the_pages_own(host):
    page = await host("""
        add("roll", { client, entry: await client.call("1d1 + 6", { seats: [client.seat.id] }) });
        main.addEventListener("rollseal-answer", (event) => {
          event.preventDefault();
          add("roller", { client, asked: event.detail.asked, draft: event.detail.draft });
        });""")
    await button(page, "Answer").click()
    await button(page, "Roll").click()
    await expect(page.locator(".rs-standings strong")).to_have_text("7")


async def test_users_text_stays_text_in_each_element(table, host):
    script = """
        const { seat } = await client.createSeat(markup);
        const entry = await client.roll(`1d6[${markup}]`, { label: markup, actor: markup });
        await client.call("1d6", { seats: [seat.id], label: markup });
        for (const name of ["table", "log", "seats", "ledger", "call-form"]) add(name, { client });
        add("roller", { client, draft: { label: markup, actor: markup } });
        add("roll", { client, entry });
        add("report", { client, receipt: entry.receipt });
        add("odds", { client, check: `1d6[${markup}]` });"""
    page = await host(script, invite=await _second_gm(table), markup=MARKUP)
    for element in await page.locator("main > :not(rollseal-odds)").all():
        await expect(element).to_contain_text(MARKUP)
    await expect(page.locator("rollseal-odds")).to_contain_text("3.5 on average")
    await expect(page.locator("img")).to_have_count(0)


async def _second_gm(table):
    seated = await table.gm.ask("create_seat", name=f"GM {MARKUP}", role="gm")
    return re.sub("token=[^&]+", f"token={seated['token']}", table.invite)


@pytest.mark.parametrize("name", ["table", "verify"])
async def test_a_pages_html_has_no_wording_but_that_for_a_browser_without_scripts(name):
    html = (WEB / f"page/{name}.html").read_text("utf-8")
    html = re.sub(r"(?s)<((?:no)?script).*?</\1>|<p [^>]*unloaded.*?</p>", "", html)
    assert set(re.sub(r"<[^>]*>", " ", html).split()) == {"Rollseal"}
    assert not re.search("aria-label|placeholder", html)


async def test_a_fields_plain_values_are_translated(host):
    script = """
        (await define()).translate("de", { "Fact.no": "nein" });
        add("roller", { client, asked: { seq: 1, check: { kind: "victory-pool", auto: false } } });
    """
    await expect((await host(script)).locator("rollseal-roller")).to_contain_text(": nein")


async def test_the_wording_is_json_and_all_of_it_is_used():
    source = (WEB / "elements/english.mjs").read_text("utf-8")
    pairs = json.loads(source[source.index("{") :].rstrip(";\n"), object_pairs_hook=list)
    keys = [key for key, _ in pairs]
    assert len(set(keys)) == len(keys)

    users = [*WEB.rglob("*.mjs"), *WEB.rglob("*.html")]
    code = "".join(each.read_text("utf-8") for each in users if each.name != "english.mjs")
    written = set(re.findall(r"""["`](?:ROLLSEAL\.)?([A-Z]\w+\.[\w.]+)["`]""", code))
    # A key such as `Choices.${state}` is used if what is filled in is a word in the code.
    computed = re.findall(r"`(?:ROLLSEAL\.)?([A-Z]\w+\.)?\$\{[^}]*\}([\w.]*)`", code)
    words = set(re.findall(r"\w+", code))

    def is_used(key):
        return key in written or any(
            key.startswith(start) and key.removeprefix(start).removesuffix(end) in words
            for start, end in computed
            if key.endswith(end)
        )

    assert [key for key in keys if not is_used(key.removesuffix("_one"))] == []


async def test_a_table_seats_a_room_by_a_join_link_and_remembers(site, table, visit, elsewhere):
    async def link(**change):
        return (
            f"{site.url}#join={(await table.gm.ask('join_link', **change))['code']}&key={site.key}"
        )

    async def enter_room(link):
        await page.reload()
        await run(
            page,
            f"""{PRELUDE}
            await import("./copy/client/elements.mjs");
            main.addEventListener("rollseal-seated", ({{ detail }}) => {{
              window.client = detail.client;
            }});
            const room = add("table");
            room.setAttribute("player-name", "Cleo");
            room.setAttribute("join-link", link);""",
            link=link,
        )

    page = await visit(elsewhere)
    await enter_room(f"{site.url}#join=cut-short")
    await expect(page.locator("rollseal-table")).to_contain_text("copy the whole of it")
    await enter_room(await link())
    await expect(page.get_by_label("Your name")).to_have_value("Cleo")
    await ask_to_join(page, MARKUP)
    await expect(page.get_by_role("alert")).to_contain_text(MARKUP)
    (waiting,) = (await table.gm.ask("newcomers"))["newcomers"]
    await table.gm.ask("admit", newcomer=waiting["id"])
    await roll(page, "1d6")
    await styled(page)

    await enter_room(await link())
    await expect(page.locator(".rs-entries > li")).to_have_count(3)
    await enter_room(await link(replace=True))
    await button(page, f"Sit down as {MARKUP}").click()
    await expect(page.locator(".rs-entries > li")).to_have_count(3)
    assert await page.evaluate("[client.seat.name, client.alarms]") == [MARKUP, []]
    await run(page, "main.replaceChildren()")
    await page.wait_for_function("client.status === 'closed'")
