"""What people do at the door and among the seats."""

from playwright.async_api import expect


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def row(page, name):
    return page.locator(".rows > li").filter(has_text=name)


async def open_seats(page):
    await page.get_by_role("radio", name="Seats").check()


async def invite_player(page, name):
    await page.get_by_label("Name", exact=True).fill(name)
    await button(page, "Create invite").click()


async def take_invite(page):
    invite = await page.get_by_label("Invite link").input_value()
    await button(page, "Close").click()
    return invite


async def confirm(page, deed):
    await button(page.get_by_role("dialog"), deed).click()


async def expect_seated(page, who):
    await expect(page.locator("#subtitle")).to_contain_text(who)
    await expect(page.locator("#connection")).to_have_text("Live")


async def another_tab(page, address):
    tab = await page.context.new_page()
    await tab.goto(address)
    return tab
