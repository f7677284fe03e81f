"""Find a chat command for a secret roll, however it is spelt and wherever it stands."""

import re
from unicodedata import normalize

_NOT_PLAIN = re.compile(r"[^ -~\t\n\r]+")
_COMMAND = re.compile(
    r"(?:/|&#47;|&sol;)"
    r"(?: *+(?:gmr|blindroll|broll|selfroll|whisper|w[\s\"'\[]*+gm)"
    r"|(?<![\w<]/)(?:gr|br|sr)(?![a-ce-z>]))"
    r"|\A\s*+/w\b",
    re.IGNORECASE,
)


def asks_for_secrecy(text: str) -> bool:
    """Whether a text has such a command, once all but ASCII, which may not show, is left out."""
    return bool(_COMMAND.search(_NOT_PLAIN.sub("", normalize("NFKC", text))))
