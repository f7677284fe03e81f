"""What clients send. Requests are strict, so that a misspelt field is refused and not ignored."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from msgspec import UNSET, Meta, UnsetType

from rollseal.engine.kinds import Fields
from rollseal.ledger.records import SeatRole, Seq, Visibility
from rollseal.ledger.tickets import Half, Nonce, Ticket
from rollseal.protocol.characters import Amount, Shortcut, Title, Typed
from rollseal.protocol.parts import JoinMode
from rollseal.values import (
    MAX_INTEGER,
    Actor,
    DialectName,
    Hex32,
    Integer,
    Label,
    Name,
    Value,
    line,
)

MAX_FRAME_IN = 256 * 1024
MAX_HISTORY = 200
MAX_CALLS_ASKED = 100
MAX_CHARACTERS_CALLED = 100

Id = Integer | Annotated[str, Meta(max_length=200)]
Reference = Annotated[str, line(100, shortest=1)]
After = Annotated[int, Meta(ge=0, le=MAX_INTEGER)]
Revision = Annotated[int, Meta(ge=1, le=MAX_INTEGER)]
Called = Annotated[
    tuple[Reference, ...],
    Meta(min_length=1, max_length=100, extra={"meaning": "a list of 1 to 100 seats' ids"}),
]
Kinds = Annotated[
    tuple[Reference, ...],
    Meta(min_length=1, max_length=100, extra={"meaning": "a list of 1 to 100 kinds"}),
]


class BaseRequest(Value, frozen=True, tag_field="type", omit_defaults=True):
    id: Id


class HelloRequest(BaseRequest, frozen=True, tag="hello"):
    protocol: Literal[1]
    token: Annotated[str, Meta(max_length=1000)]


class RollRequest(BaseRequest, frozen=True, tag="roll"):
    check: Fields
    ticket: Ticket
    nonce: Nonce
    label: Label = ""
    actor: Actor = ""
    visibility: Visibility = "public"
    rev: Revision | None = None


class ChooseRequest(BaseRequest, frozen=True, tag="choose"):
    parent: Seq
    choice: Fields
    ticket: Ticket
    nonce: Nonce


class DeclareRequest(BaseRequest, frozen=True, tag="declare"):
    """It has the fields of a `roll`, or else those of a `choose`, less the nonce."""

    ticket: Ticket
    pledge: Hex32
    cut: bool | Reference = False
    check: Fields | None = None
    label: Label = ""
    actor: Actor = ""
    visibility: Visibility = "public"
    rev: Revision | None = None
    parent: Seq | None = None
    choice: Fields | None = None
    answers: Seq | None = None


class CallRequest(BaseRequest, frozen=True, tag="call"):
    seats: Called
    check: Fields
    label: Label = ""
    target: Integer | None = None
    hidden: bool = False
    nonce: Half | None = None
    """A random value that makes the request safe to resend."""
    characters: Mapping[Reference, tuple[Name, ...]] = {}
    """By the id of one of `seats`, the characters that it is to answer for."""


class CloseRequest(BaseRequest, frozen=True, tag="close"):
    seq: Seq


class CallsRequest(BaseRequest, frozen=True, tag="calls"):
    pass


class AnswersRequest(BaseRequest, frozen=True, tag="answers"):
    """Asks which entries bear on how these calls stand."""

    calls: Annotated[tuple[Seq, ...], Meta(min_length=1, max_length=MAX_CALLS_ASKED)]


class CutRequest(BaseRequest, frozen=True, tag="cut"):
    seq: Seq
    value: Half


class TicketsRequest(BaseRequest, frozen=True, tag="tickets"):
    count: Annotated[int, Meta(ge=1, le=256)]


class WatchRequest(BaseRequest, frozen=True, tag="watch"):
    after: After
    client: Half | None = None
    """The id under which the connection offers to cut, if it does."""


class HistoryRequest(BaseRequest, frozen=True, tag="history"):
    after: After
    limit: Annotated[int, Meta(ge=1, le=MAX_HISTORY)] = MAX_HISTORY
    detail: bool = False


class EntriesRequest(BaseRequest, frozen=True, tag="entries"):
    seqs: Annotated[tuple[Seq, ...], Meta(min_length=1, max_length=MAX_HISTORY)]
    detail: bool = False


class SpreadsheetRequest(BaseRequest, frozen=True, tag="spreadsheet"):
    after: After
    open: bool = False
    """Whether to include the secret rolls that the seat may see."""


class SpentRequest(BaseRequest, frozen=True, tag="spent"):
    after: After


class RevealRequest(BaseRequest, frozen=True, tag="reveal"):
    seq: Seq


class StoryRequest(BaseRequest, frozen=True, tag="story"):
    seq: Seq


class ReportRequest(BaseRequest, frozen=True, tag="report"):
    seq: Seq


class VerifyRequest(BaseRequest, frozen=True, tag="verify"):
    receipt: str


class OddsRequest(BaseRequest, frozen=True, tag="odds"):
    check: Fields


class ChoiceOddsRequest(BaseRequest, frozen=True, tag="choice_odds"):
    roll: dict[str, Any]
    """The roll, as a record holds it."""


class InterpretRequest(BaseRequest, frozen=True, tag="interpret"):
    check: Fields


class ReadMacroRequest(BaseRequest, frozen=True, tag="read_macro"):
    text: str
    data: Mapping[str, Any] = {}
    dialect: DialectName | None = None


class CreateSeatRequest(BaseRequest, frozen=True, tag="create_seat"):
    name: Name
    role: SeatRole
    token_hash: Hex32 | None = None
    succeeds: Reference | None = None
    """A revoked seat, or the caller's own, whose characters move to the new one."""


class InviteRequest(BaseRequest, frozen=True, tag="invite"):
    seat: Reference
    token_hash: Hex32 | None = None


class RevokeSeatRequest(BaseRequest, frozen=True, tag="revoke_seat"):
    seat: Reference


class SeatsRequest(BaseRequest, frozen=True, tag="seats"):
    table: Reference | None = None


class CreateTableRequest(BaseRequest, frozen=True, tag="create_table"):
    name: Name
    token_hash: Hex32 | None = None


class RenameTableRequest(BaseRequest, frozen=True, tag="rename_table"):
    name: Name
    table: Reference | None = None


class ConfigureTableRequest(BaseRequest, frozen=True, tag="configure_table"):
    """A setting that is left out stays as it is, and null clears it."""

    systems: Kinds | UnsetType | None = UNSET
    dialect: DialectName | UnsetType | None = UNSET
    table: Reference | None = None


class WatchTableRequest(BaseRequest, frozen=True, tag="watch_table"):
    """Changes are pushed only on request, since a simple client takes each frame for a reply."""


class TablesRequest(BaseRequest, frozen=True, tag="tables"):
    after: Reference | None = None


class HomeNetworkRequest(BaseRequest, frozen=True, tag="home_network"):
    """Lets in the server's home network, or shuts it out. Without `open`, it only asks."""

    open: bool | None = None


class DeleteTableRequest(BaseRequest, frozen=True, tag="delete_table"):
    table: Reference | None = None


class JoinLinkRequest(BaseRequest, frozen=True, tag="join_link"):
    mode: JoinMode | None = None
    replace: bool = False


class NewcomersRequest(BaseRequest, frozen=True, tag="newcomers"):
    pass


class WatchNewcomersRequest(BaseRequest, frozen=True, tag="watch_newcomers"):
    pass


class AdmitRequest(BaseRequest, frozen=True, tag="admit"):
    newcomer: Reference


class TurnAwayRequest(BaseRequest, frozen=True, tag="turn_away"):
    newcomer: Reference


class CharactersRequest(BaseRequest, frozen=True, tag="characters"):
    seat: Reference | None = None


class SaveCharacterRequest(BaseRequest, frozen=True, tag="save_character"):
    """Makes or changes one character. What is left out stays as it is, and null takes one away."""

    name: Actor
    seat: Reference | None = None
    points: Mapping[Title, Amount | None] = {}
    numbers: Mapping[Title, Typed | None] = {}
    skills: Mapping[Title, Shortcut | None] = {}
    favourites: Mapping[Title, Shortcut | None] = {}
    rename: Name | None = None
    removed: bool | None = None
    """False undoes a removal."""
    as_of: After | None = None
    """The entry at which `points` were counted. Any that have changed here since then stay."""
    nonce: Half | None = None
    """A random value that makes the request safe to resend."""


class WatchCharactersRequest(BaseRequest, frozen=True, tag="watch_characters"):
    pass


class AboutRequest(BaseRequest, frozen=True, tag="about"):
    pass


class StartTableRequest(BaseRequest, frozen=True, tag="start_table"):
    name: Name
    token_hash: Hex32


class PreviewJoinRequest(BaseRequest, frozen=True, tag="preview_join"):
    code: Reference


class JoinRequest(BaseRequest, frozen=True, tag="join"):
    """Asks for a seat. Sent again, it tells how that stands."""

    code: Reference
    name: Name
    token_hash: Hex32
    replaces: Hex32 | None = None
    """The `token_hash` of an earlier request, which is withdrawn if it still waits."""


StrangerRequest = AboutRequest | StartTableRequest | PreviewJoinRequest | JoinRequest
"""These need no seat. Each takes the place of `hello`, and has a connection to itself."""

Request = (
    HelloRequest
    | StrangerRequest
    | RollRequest
    | ChooseRequest
    | DeclareRequest
    | CutRequest
    | CallRequest
    | CloseRequest
    | CallsRequest
    | AnswersRequest
    | TicketsRequest
    | WatchRequest
    | HistoryRequest
    | EntriesRequest
    | SpreadsheetRequest
    | SpentRequest
    | RevealRequest
    | StoryRequest
    | ReportRequest
    | VerifyRequest
    | OddsRequest
    | ChoiceOddsRequest
    | InterpretRequest
    | ReadMacroRequest
    | CreateSeatRequest
    | InviteRequest
    | RevokeSeatRequest
    | SeatsRequest
    | CreateTableRequest
    | RenameTableRequest
    | ConfigureTableRequest
    | WatchTableRequest
    | TablesRequest
    | HomeNetworkRequest
    | DeleteTableRequest
    | JoinLinkRequest
    | NewcomersRequest
    | WatchNewcomersRequest
    | AdmitRequest
    | TurnAwayRequest
    | CharactersRequest
    | SaveCharacterRequest
    | WatchCharactersRequest
)

BY_TYPE: dict[str, type[BaseRequest]] = {
    each.__struct_config__.tag: each for each in get_args(Request)
}
"""Each request's class, by its `type`. A welcome lists those as its `features`."""
