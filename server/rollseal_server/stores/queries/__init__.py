"""The statements that the server runs, in the SQL that SQLite and PostgreSQL share."""

from rollseal_server.stores.queries.calls import Call, CallQueries, Turn
from rollseal_server.stores.queries.connection import DamageError, StoreError
from rollseal_server.stores.queries.entries import Declaration, EntryQueries, Row
from rollseal_server.stores.queries.strangers import JoinSettings, NewcomerRow, StrangerQueries
from rollseal_server.stores.queries.tables import Seated, table_deleted, today

__all__ = [
    "Call",
    "DamageError",
    "Declaration",
    "JoinSettings",
    "NewcomerRow",
    "Queries",
    "Row",
    "Seated",
    "StoreError",
    "Turn",
    "table_deleted",
    "today",
]


class Queries(EntryQueries, CallQueries, StrangerQueries):
    """One connection, with every query. Each database has a subclass."""
