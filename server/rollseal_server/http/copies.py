"""The page that a saved copy begins with. Whoever saves one adds the table's entries to its end."""

from base64 import b64encode
from hashlib import sha256
from string import Template

from rollseal_server.http import WEB
from rollseal_server.http.bundles import joined


def blank_copy() -> str:
    style = "".join(_read(name) for name in ("elements/rollseal.css", "page/page.css"))
    # These are found only in the code's strings, where the escape changes nothing.
    script = joined(WEB / "page/copy.mjs").replace("</script", r"<\/script")
    return Template(_read("page/copy.template")).substitute(
        icon=b64encode(_read("page/icon.svg").encode()).decode(),
        style=style,
        style_hash=policy_hash(style),
        script=script,
        script_hash=policy_hash(script),
    )


def policy_hash(inline: str) -> str:
    """How a content security policy names an inline script or stylesheet."""
    return f"'sha256-{b64encode(sha256(inline.encode()).digest()).decode()}'"


def _read(name: str) -> str:
    return (WEB / name).read_text("utf-8")
