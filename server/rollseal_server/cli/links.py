"""`rollseal links`."""

import os
from contextlib import closing

from rollseal.errors import InputError
from rollseal.ledger.encodings import digest
from rollseal.protocol.invites import Invite
from rollseal_server.cli.options import Data, Database, Json, PublicUrl
from rollseal_server.cli.output import say, say_json
from rollseal_server.cli.trust import keys_in
from rollseal_server.ledger import first_table
from rollseal_server.settings import LOOPBACK, Settings
from rollseal_server.stores import store_at
from rollseal_server.stores.queries import StoreError

_DEFAULT_ADDRESS = f"http://{LOOPBACK}:{Settings.port}/"


def links(
    data: Data,
    database: Database = None,
    public_url: PublicUrl = None,
    as_json: Json = False,
) -> None:
    """Show the GM's invite and the host's link again. The server may be on or off."""
    settings = Settings(data=data, database=database, public_url=public_url)
    keys = keys_in(data)
    try:
        with closing(store_at(settings.database_url).connect(writing=False)) as store:
            meta, gm_token = store.meta(), first_table.gm_token(keys, store)
    except StoreError as error:
        raise StoreError(
            "The tables can't be read. Give the --data and --database that you serve with.\n"
            f"The database said: {error}"
        ) from None
    if meta.get("key") != keys.public.hex():
        raise InputError(f"The secret in {data} is not the one that this ledger began with.")
    host_token = chosen_host_token() or keys.host_token
    if meta.get("host token", digest(host_token)) != digest(host_token):
        raise InputError("Set ROLLSEAL_HOST_TOKEN as it was when the server last started.")
    address = settings.address or meta.get("address", _DEFAULT_ADDRESS)
    gm = gm_token and str(Invite(address, gm_token, keys.public.hex()))
    host = str(Invite(address, host_token, keys.public.hex()))
    if as_json:
        say_json({"gm": gm, "host": host})
    else:
        say_links(gm, host)


def say_links(gm: str | None, host: str) -> None:
    if gm:
        say("The GM's invite. Open it in a browser to roll and to invite your players.")
        say("Keep it private: whoever has it is the GM of the first table.")
        say(f"  {gm}", "bold")
    else:
        say("The first table has been deleted. To make another, open the host's link.")
    say()
    say("The host's link. Keep it private: it makes tables, and invites for any seat.")
    say(f"  {host}")


def chosen_host_token() -> str:
    return os.environ.get("ROLLSEAL_HOST_TOKEN", "").strip()
