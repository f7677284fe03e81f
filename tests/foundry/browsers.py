"""What a user does and sees in the stand-in for Foundry."""

import json
from urllib.parse import urljoin

from playwright.async_api import expect

import rollseal

PATIENCE = 30_000
"""In milliseconds. It is only ever used up by a test that fails."""

expect.set_options(timeout=PATIENCE)


async def press(button):
    """A key comes first, or a click where the last one was could pass for a double tap."""
    await button.press("Shift")
    await button.click()


class Browser:
    """One user's view of the world."""

    def __init__(self, page, user, url):
        self.page, self.user, self._url = page, user, url
        self.sent, self.received, self.errors = [], [], []
        """Requests to Rollseal, every frame from either server, and uncaught errors."""
        self._listeners = {
            "pageerror": lambda error: self.errors.append(error),
            "websocket": self._tap,
        }
        for event, listener in self._listeners.items():
            page.on(event, listener)

    async def load(self):
        await self.page.goto(self._url)
        await self.until("globalThis.game?.ready")

    async def leave(self):
        await self.page.goto(urljoin(self._url, "/elsewhere"))

    async def forget(self):
        """Give the page back, with nothing left of this user."""
        await self.leave()
        await self.page.evaluate("localStorage.clear(), sessionStorage.clear()")
        for event, listener in self._listeners.items():
            self.page.remove_listener(event, listener)
        return self.page

    def _tap(self, socket):
        socket.on("framereceived", lambda frame: self.received.append(frame))
        if socket.url.endswith("/ws"):
            socket.on("framesent", lambda frame: self.sent.append(json.loads(frame)))

    def requests(self, kind):
        return [request for request in self.sent if request["type"] == kind]

    async def run(self, body, given=None):
        """Run the body of a macro, which sees `api` and `given`."""
        api = "const { api } = game.modules.get('rollseal');"
        return await self.page.evaluate(f"async (given) => {{ {api} {body} }}", given)

    async def until(self, condition):
        await self.page.wait_for_function(condition, polling=20)

    async def seated(self, connected=True):
        await self.until(f"game.modules.get('rollseal').api.connected === {json.dumps(connected)}")

    async def say(self, text):
        await self.page.fill("#chat-message", text)
        await self.page.press("#chat-message", "Enter")

    async def paste(self, invite):
        await self.page.get_by_label("GM's invite").fill(invite)
        await self.page.get_by_role("button", name="Connect", exact=True).click()

    async def roll(self, formula):
        """Roll as a game system would, and give the message's id."""
        return await self.run("return (await new Roll(given).toMessage()).id", formula)

    async def post(self, roll, **fields):
        """Post a roll's JSON as it stands, and give the message's id."""
        fields = {"rolls": [roll], **fields}
        return await self.run("return (await ChatMessage.create(given)).id", fields)

    async def edit(self, message_id, **changes):
        await self.run("await game.messages.get(given[0]).update(given[1])", [message_id, changes])

    async def unposted_roll(self, formula):
        return await self.run(
            "return JSON.parse(JSON.stringify(await new Roll(given).evaluate()))", formula
        )

    def message(self, message_id):
        return self.page.locator(f'[data-message-id="{message_id}"]')

    async def sees(self, message_id, state, saying=""):
        badge = self.message(message_id).locator(".rollseal-badge")
        await expect(badge).to_have_attribute("data-rollseal", state)
        await expect(badge).to_contain_text(saying)

    async def verdicts(self, sender, *message_ids):
        """What the API says of messages, once all that `sender` has done has arrived here."""
        marker = await sender.run("return (await ChatMessage.create({})).id")
        await self.until(f"game.messages.has('{marker}')")
        script = "return Promise.all(given.map((id) => api.verify(game.messages.get(id))))"
        return await self.run(script, list(message_ids))

    async def is_told(self, saying):
        await expect(self.page.locator("#notifications")).to_contain_text(saying)

    @property
    def window(self):
        return self.page.locator(".application")

    async def close_window(self):
        await self.window.get_by_role("button", name="Close", exact=True).click()

    def field(self, caption):
        """A box in the open window, of the game system that is on show."""
        return self.window.get_by_label(caption, exact=True).filter(visible=True)

    def menu(self, caption):
        return self.window.get_by_role("combobox", name=caption, exact=True)

    async def fill(self, **fields):
        for caption, value in fields.items():
            await self.field(caption.replace("_", " ")).fill(str(value))

    async def submit(self, caption="Roll"):
        """Press a window's button, and give the id of the message that it posts."""
        mine = "game.messages.filter((each) => each.isAuthor)"
        before = await self.run(f"return {mine}.length")
        await press(self.window.get_by_role("button", name=caption, exact=True))
        await self.until(f"{mine}.length > {before}")
        await expect(self.window).to_have_count(0)
        return await self.run(f"return {mine}.at(-1).id")

    def button(self, message_id, caption):
        return self.message(message_id).locator(".rs-card").get_by_role("button", name=caption)

    def choices(self, message_id):
        """The buttons with which a roll or a call goes on."""
        return self.message(message_id).locator(".rs-choices button")

    async def reveal(self, message_id):
        await press(self.button(message_id, "Reveal"))
        await self.confirm("Reveal")

    async def confirm(self, caption):
        await press(self.page.get_by_role("dialog").get_by_role("button", name=caption))

    async def roll_card(self, check, **options):
        return await self.run(
            """const answers = game.messages.get(given.options.answers);
            const { message, ...rest } = await api.roll(given.check, { ...given.options, answers });
            return { id: message.id, ...rest };""",
            {"check": check, "options": options},
        )

    async def refusal(self, body, given=None):
        """What a macro's error says."""
        return await self.run(f"try {{ {body} }} catch (error) {{ return error.message; }}", given)

    async def pick_mode(self, mode):
        """Pick a roll mode under the chat, by the name that Foundry 14 has for it."""
        await self.run(
            """if (game.release.generation >= 14) game.settings.set("core", "messageMode", given);
            else game.settings.set("core", "rollMode", `${given}roll`);""",
            mode,
        )

    async def _remove_characters(self):
        invite = await self.run(
            """const { url, key, id } = game.settings.get("rollseal", "table");
            const token = localStorage[`rollseal:${game.world.id}:${game.user.id}:${id}`];
            return `${url}#token=${token}&key=${key}`;"""
        )
        async with rollseal.connect(invite, own=False) as seat:
            for each in await seat.characters():
                await seat.save_character(each.name, removed=True)

    async def tidy(self):
        if self.requests("save_character"):
            await self._remove_characters()
        self.sent.clear()
        self.received.clear()
        await self.pick_mode("public")
        await self.run(
            """for (const each of document.querySelectorAll(".window-header button")) each.click();
            const litter = "#context-menu, #notifications > *";
            for (const each of document.querySelectorAll(litter)) each.remove();
            for (const key of Object.keys(localStorage)) {
              if (key.startsWith("rollseal:last-roll:")) localStorage.removeItem(key);
            }"""
        )
