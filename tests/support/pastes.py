"""Invites and receipts as people paste them, for both languages' tests."""

import json

from tests.support.forge import KEY, Forge

INVITE = f"https://dice.example/games/#token=a-b_c&key={KEY}"
PASTED_INVITES = [
    f"<{INVITE}>",
    f'"{INVITE}".',
    f"```\n{INVITE[:40]}\r\n  {INVITE[40:]}\n```",
    f"```text\n{INVITE}\n```",
    f"> {INVITE[:40]}\n> {INVITE[40:]}",
    INVITE.replace(KEY, KEY.upper()).replace("/#", "#"),
]
ESCAPED_INVITES = [
    INVITE.replace("&", "&amp;"),
    INVITE.replace("_", r"\_"),
    INVITE.replace("&", r"\&").replace("#", r"\#"),
]


def _receipt(visibility):
    forge = Forge()
    forge.post(forge.record() | {"visibility": visibility})
    return forge.receipts[-1]


PUBLIC, OPENED = _receipt("public"), _receipt("gm")
LINK = "https://dice.example/verify#receipt="


def wrapped(text, width=60, indent=""):
    return "\r\n".join(indent + text[at : at + width] for at in range(0, len(text), width))


def pastes_of(receipt):
    return [
        f'  "{receipt}"\n',
        f"“{receipt}”.",
        f"({receipt}),",
        f"\ufeff`{receipt}`",
        f"```{receipt}```",
        f"```text\r\n{wrapped(receipt)}\r\n```",
        f"Here it is: {receipt} thanks, my\\_friend",
        f"Look.\n```\n{wrapped(receipt)}\n```\nA natural 20.",
        f"I rolled 2d6 = 12. See:\n{wrapped(receipt)}\nthanks all",
        wrapped(receipt, indent="> "),
        f"See {LINK}{receipt}.",
        f"{LINK}{receipt}&amp;key={KEY}",
        f"[{LINK}{receipt}]({LINK}{receipt})",
        wrapped(f"<{LINK}{receipt.replace('~', '%7E')}&key={KEY}>", 40),
        json.dumps({"receipt": receipt, "text": "Ana rolled"}, indent=2),
    ]


PASTED_RECEIPTS = [(each, receipt) for receipt in (PUBLIC, OPENED) for each in pastes_of(receipt)]
DAMAGED_RECEIPTS = [
    # The text, its code and reason, and words of its message.
    (PUBLIC.replace(".", r"\."), "malformed", "changed", "backslashes"),
    (rf"{PUBLIC[:-9]}\_{PUBLIC[-8:]}", "malformed", "changed", "backslashes"),
    ("See " + OPENED.replace("~", r"\~"), "malformed", "changed", "backslashes"),
    (rf"{OPENED[:-90]}\-{OPENED[-89:]}", "malformed", "changed", "backslashes"),
    (f"Here: {PUBLIC[:300]} thanks", "malformed", "cut_short", "cut short"),
    (f"{LINK}{PUBLIC[:300]}&key={KEY}", "malformed", "cut_short", "cut short"),
    (f"{LINK}{PUBLIC[:-4]}", "bad_signature", "cut_short", "cut short"),
    (f"{LINK}{OPENED[:-40]}&key={KEY}", "bad_opening", "cut_short", "cut short"),
    (f"See {OPENED.replace('~', '~MSAg')}", "bad_opening", "cut_short", "lost some"),
    (f"{LINK}{PUBLIC}AA", "bad_signature", "changed", "not copied exactly"),
    (f"{LINK}{PUBLIC} and {OPENED}", "malformed", None, "more than one"),
    (f"{PUBLIC[:300]} {OPENED}", "malformed", None, "more than one"),
    (PUBLIC[1:], "malformed", None, "its start is damaged"),
]
