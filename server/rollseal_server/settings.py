"""How a server is set up."""

from dataclasses import dataclass, field
from functools import cached_property
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from urllib.parse import urlsplit

from rollseal.errors import InputError
from rollseal.inputs.validation import show, validate
from rollseal.values import Label

LEDGER_FILE = "ledger.sqlite"
SECRET_FILE = "secret"
MARK_FILE = "acknowledged"
HOME_NETWORK_FILE = "home-network"
LOOPBACK = "127.0.0.1"

TABLE_LIMIT, COMMUNITY_TABLE_LIMIT = 1000, 50


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `rollseal serve`. Values that make no sense are refused."""

    data: Path
    host: str | None = None
    port: int = 8765
    database: str | None = field(default=None, repr=False)
    public_url: str | None = None
    rate_limit: int = 50
    table_limit: int | None = None
    """The megabytes that the host gave, if any. `table_megabytes` is the limit that holds."""
    community: bool = False
    run_by: str | None = None
    tables_per_address: int = 5
    tables_per_day: int = 100
    max_tables: int = 500
    expire_after: int = 0
    """How many days a stranger's table lasts unused. Here and in the three above, 0 is no limit."""
    trust_proxy: str | None = None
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
        validate(self.run_by, Label | None, "--run-by")
        _networks(self.trust_proxy)

    @cached_property
    def proxies(self) -> list[IPv4Network | IPv6Network]:
        """The proxies that are trusted to give a visitor's address."""
        return _networks(self.trust_proxy)

    @property
    def table_megabytes(self) -> int:
        usual = COMMUNITY_TABLE_LIMIT if self.community else TABLE_LIMIT
        return usual if self.table_limit is None else self.table_limit

    @property
    def address(self) -> str | None:
        """The public address, ending in "/"."""
        return self.public_url and f"{self.public_url.strip().rstrip('/')}/"

    @property
    def listens_on(self) -> str:
        return LOOPBACK if self.host is None else self.host

    @property
    def may_let_in_home_network(self) -> bool:
        """Whether the host has left it unsaid who can reach the server, and knows its GMs."""
        is_public = self.public_url or self.tls_cert or self.trust_proxy or self.community
        return self.host is None and not is_public

    @property
    def listens_everywhere(self) -> bool:
        return self.host in ("0.0.0.0", "::", "")

    @property
    def database_url(self) -> str:
        return self.database or f"sqlite:///{self.data / LEDGER_FILE}"


def _networks(listed: str | None) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(each, strict=False) for each in (listed or "").replace(",", " ").split()]
    except ValueError:
        raise InputError(
            f"--trust-proxy is {show(listed)}, but must be the proxy's IP address or network, "
            "such as 127.0.0.1 or 172.16.0.0/12. Put commas between several."
        ) from None


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        hosted = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return hosted and not any(character in url for character in "?# ")
