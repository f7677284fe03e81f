"""What people do on the table page."""

from playwright.async_api import expect

from tests.support.forge import payload

MARKUP = "<img src=x onerror=alert(1)>"
PHONE = {"width": 320, "height": 568}


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def entry(page, seq):
    return page.locator(f'.rs-entries > li[data-seq="{seq}"]')


def card(page, seq):
    return entry(page, seq).locator("rollseal-roll")


def mark(page, seq):
    return entry(page, seq).locator(".rs-cut")


def alert(page, sort):
    return page.locator(f'.rs-alert[data-sort="{sort}"]')


def latest(page):
    return page.get_by_role("region", name="Your latest roll")


def odds(scope):
    return scope.get_by_role("group", name="Odds")


async def expect_latest(page, seq):
    """That roll is shown beside the button, and has the focus."""
    await expect(latest(page).locator("rollseal-roll:focus")).to_have_js_property("entry.seq", seq)


async def focused_seq(page):
    return await page.locator("rollseal-roll:focus").evaluate("(card) => card.entry.seq")


async def toggle_options(page):
    await page.get_by_text("Character, secrecy and more").click()


async def pick_system(scope, title):
    await scope.get_by_role("combobox", name="Game system").select_option(label=title)


def system(scope):
    return scope.get_by_role("combobox", name="Game system").locator("option:checked")


async def pick(page, name):
    await page.get_by_role("radio", name=name, exact=True).check()


async def write(page, **fields):
    for caption, value in fields.items():
        box = page.get_by_label(caption.replace("_", " "), exact=True).filter(visible=True)
        await box.first.fill(str(value))


async def press(scope, name):
    """On purpose: any key in between shows that this is not the second half of a double tap."""
    await button(scope, name).page.keyboard.press("Shift")
    await button(scope, name).click()


async def roll(page, seq, **fields):
    await write(page, **fields)
    await press(page, "Roll")
    await expect(entry(page, seq)).to_be_visible()
    await expect(button(page, "Roll")).not_to_have_attribute("aria-busy", "true")


async def stop_the_clock(page):
    """So that what shows for only a moment is still there, however slow the machine."""
    await page.clock.install()
    await page.clock.pause_at("2100-01-01")


async def listed(page):
    return await page.locator(".rs-entries > li").evaluate_all(
        "all => all.map((li) => +li.dataset.seq)"
    )


def row(page, name):
    return page.locator(".rs-rows > li").filter(has_text=name)


async def open_seats(page):
    await page.get_by_role("radio", name="Seats").check()


async def invite_player(page, name):
    await page.get_by_label("Name", exact=True).fill(name)
    await button(page, "Create invite").click()


async def take_invite(page):
    invite = await page.get_by_role("dialog").get_by_role("textbox").input_value()
    await button(page, "Close").click()
    return invite


async def join_link(gm):
    await press(gm, "Invite players")
    return await take_invite(gm)


async def ask_to_join(scope, name):
    await scope.get_by_label("Your name").fill(name)
    await scope.get_by_label("Your name").press("Enter")


async def my_link(page):
    await open_seats(page)
    await button(page.get_by_role("list", name="Seats"), "My link").click()
    link = await take_invite(page)
    await pick(page, "Rolls")
    return link


async def confirm(page, deed):
    await button(page.get_by_role("dialog"), deed).click()


async def expect_seated(page, who):
    await expect(page.locator("#subtitle")).to_contain_text(who)
    await expect(page.locator("#connection")).to_have_text("Live")


async def another_tab(page, address):
    tab = await page.context.new_page()
    await tab.goto(address)
    return tab


def top(page):
    return page.locator(".rs-entries > li").first


def prompts(page):
    return page.get_by_role("region", name="Waiting for you")


async def records(table):
    return [payload(receipt) for receipt in await table.gm.ledger()]


async def call(gm, title, *, seats, hidden=False, **fields):
    """Returns the call's number."""
    await press(gm, "Call for a roll")
    form = gm.get_by_role("dialog")
    await pick_system(form, title)
    for name in ("GM", "Ana", "Ben"):
        await form.get_by_role("checkbox", name=name, exact=True).set_checked(name in seats)
    await write(form, **fields)
    await form.get_by_label("Hide the target").set_checked(hidden)
    await press(form, "Call")
    await expect(form).to_have_count(0)
    return await focused_seq(gm)


async def answer(scope, name="Answer", **fields):
    """Returns the roll's number."""
    await press(scope, name)
    return await finish(scope.page, **fields)


async def finish(page, **fields):
    form = page.get_by_role("dialog")
    await write(form, **fields)
    await press(form, "Roll")
    await expect(form).to_have_count(0)
    return await focused_seq(page)


async def choose(page, seq, caption):
    await press(latest(page), caption)
    await expect(entry(page, seq)).to_contain_text("Continued in")
    return await focused_seq(page)


async def close(gm, seq, what="call"):
    await press(entry(gm, seq), f"Close the {what}")
    await press(gm.get_by_role("dialog"), f"Close the {what}")
    await expect(entry(gm, seq)).to_contain_text("Closed in")
