"""How a server is set up."""

from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from rollseal.errors import InputError

LEDGER_FILE = "ledger.sqlite"
SECRET_FILE = "secret"
MARK_FILE = "acknowledged"
HOME_NETWORK_FILE = "home-network"
LOOPBACK = "127.0.0.1"


@dataclass(frozen=True, kw_only=True)
class Settings:
    data: Path
    host: str | None = None
    port: int = 8765
    database: str | None = field(default=None, repr=False)
    public_url: str | None = None
    rate_limit: int = 50
    table_limit: int = 1000
    """In megabytes."""
    tls_cert: Path | None = None
    tls_key: Path | None = None
    restored: bool = False
    metrics: bool = False
    host_token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if bool(self.tls_cert) != bool(self.tls_key):
            raise InputError("--tls-cert and --tls-key go together: give both, or neither.")
        if self.public_url is not None and not _is_address(self.public_url.strip()):
            address, mark, _ = self.public_url.partition("#")  # It may be a whole invite.
            raise InputError(
                f'--public-url is "{address}{mark and "#…"}", but must be an http or https address '
                "such as https://example.org/dice, with no ? or #."
            )

    @property
    def address(self) -> str | None:
        """The public address, ending in "/"."""
        return self.public_url and f"{self.public_url.strip().rstrip('/')}/"

    @property
    def listens_on(self) -> str:
        return LOOPBACK if self.host is None else self.host

    @property
    def may_let_in_home_network(self) -> bool:
        """Whether the host has left it unsaid who can reach the server."""
        return self.host is None and not (self.public_url or self.tls_cert)

    @property
    def listens_everywhere(self) -> bool:
        return self.host in ("0.0.0.0", "::", "")

    @property
    def database_url(self) -> str:
        return self.database or f"sqlite:///{self.data / LEDGER_FILE}"


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        hosted = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return hosted and not any(character in url for character in "?# ")
