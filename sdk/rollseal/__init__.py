"""Dice for virtual tabletops that nobody has to take on trust.

The names in `__all__` are the public API, with `rollseal.systems` for those who add a game. The
modules that they come from are not.
"""

from importlib import import_module
from typing import TYPE_CHECKING, TypeAlias

from rollseal.display.breakdowns import Breakdown, Die, Term
from rollseal.display.interpretations import FormulaWarning, Interpretation
from rollseal.engine.kinds import Accept, BaseCheck, BaseChoice, BaseOutcome, Step, VoidOutcome
from rollseal.engine.rolls import Roll
from rollseal.errors import (
    CheckError,
    ChoiceError,
    InputError,
    Reading,
    RefusedError,
    RollsealError,
    TooComplexError,
    UnavailableError,
    VerificationError,
)
from rollseal.ledger.records import (
    CallRecord,
    ClosedRecord,
    Cutter,
    DeclaredRecord,
    Head,
    NoticeRecord,
    Proof,
    Record,
    RevealRecord,
    RollRecord,
    SealedRecord,
    Seat,
    Visibility,
)
from rollseal.local import (
    breakdown,
    choose,
    contest,
    from_json,
    interpret,
    odds,
    replay,
    roll,
    to_json,
)
from rollseal.probability.chances import Contest, Odds
from rollseal.systems.dialects import AvraeFormula, AvraeOutcome, Roll20Formula, Roll20Outcome
from rollseal.systems.external import External, ExternalOutcome
from rollseal.systems.formula import Formula, FormulaOutcome
from rollseal.systems.modifiers import Modifier
from rollseal.systems.traveller_pool import Retry, Trait, TravellerPool, TravellerPoolOutcome
from rollseal.systems.victory_effect import VictoryEffect, VictoryEffectOutcome
from rollseal.systems.victory_goal import VictoryGoal, VictoryGoalOutcome
from rollseal.systems.victory_pool import (
    Difficulty,
    Explode,
    Reroll,
    VictoryPool,
    VictoryPoolOutcome,
)

if TYPE_CHECKING:
    from rollseal.client.alarms import Alarm
    from rollseal.client.blocking import (
        BlockingClient,
        connect_blocking,
        join_blocking,
        start_table_blocking,
    )
    from rollseal.client.client import Client, Invited, JoinLinkStatus, connect
    from rollseal.client.entries import Entry, Rolled, Testimony
    from rollseal.client.markdown import to_markdown
    from rollseal.client.memory import is_new_own
    from rollseal.client.strangers import JoinStatus, join, start_table
    from rollseal.client.tables import Tables, connect_tables
    from rollseal.ledger.auditor import CutterCount, Report, SeatCuts, audit
    from rollseal.ledger.cuts import Cut
    from rollseal.ledger.fairness import DieFairness, Fairness, SeatLuck
    from rollseal.ledger.fates import Fate, Limit
    from rollseal.ledger.proofs import verify_proof
    from rollseal.ledger.receipts import verify
    from rollseal.ledger.spending import Spent
    from rollseal.ledger.standings import Answer, Standings
    from rollseal.ledger.verdicts import Mine, may_be_green, who_could_steer
    from rollseal.macros import MacroRoll, read_macro
    from rollseal.protocol.characters import Character, Points, Shortcut
    from rollseal.protocol.parts import Newcomer, SeatStatus, Table, TableStatus

    Check: TypeAlias = BaseCheck
    Outcome: TypeAlias = BaseOutcome
    Choice: TypeAlias = BaseChoice
else:
    # The bases let in any plug-in's. The rest are named for programs that decode with these types.
    Check = (
        TravellerPool
        | VictoryPool
        | VictoryGoal
        | VictoryEffect
        | Formula
        | AvraeFormula
        | Roll20Formula
        | External
        | BaseCheck
    )
    Outcome = (
        TravellerPoolOutcome
        | VictoryPoolOutcome
        | VictoryGoalOutcome
        | VictoryEffectOutcome
        | FormulaOutcome
        | AvraeOutcome
        | Roll20Outcome
        | ExternalOutcome
        | VoidOutcome
        | BaseOutcome
    )
    Choice = Retry | Reroll | Explode | Accept | BaseChoice

    # These need PyNaCl or websockets, or are just not needed to roll: they load on first use.
    _LAZY = {
        "ledger.auditor": ("CutterCount", "Report", "SeatCuts", "audit"),
        "ledger.cuts": ("Cut",),
        "client.blocking": (
            "BlockingClient",
            "connect_blocking",
            "join_blocking",
            "start_table_blocking",
        ),
        "client.entries": ("Entry", "Rolled", "Testimony"),
        "client.alarms": ("Alarm",),
        "client.memory": ("is_new_own",),
        "client.client": ("Client", "Invited", "JoinLinkStatus", "connect"),
        "client.strangers": ("JoinStatus", "join", "start_table"),
        "client.markdown": ("to_markdown",),
        "client.tables": ("Tables", "connect_tables"),
        "ledger.fairness": ("DieFairness", "Fairness", "SeatLuck"),
        "ledger.fates": ("Fate", "Limit"),
        "ledger.proofs": ("verify_proof",),
        "macros": ("MacroRoll", "read_macro"),
        "protocol.characters": ("Character", "Points", "Shortcut"),
        "protocol.parts": ("Newcomer", "SeatStatus", "Table", "TableStatus"),
        "ledger.receipts": ("verify",),
        "ledger.verdicts": ("Mine", "may_be_green", "who_could_steer"),
        "ledger.spending": ("Spent",),
        "ledger.standings": ("Answer", "Standings"),
    }

    def __getattr__(name):
        for module, names in _LAZY.items():
            if name in names:
                globals()[name] = getattr(import_module(f"rollseal.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'rollseal' has no attribute {name!r}")

    def __dir__():
        return __all__


__all__ = [
    "Accept",
    "Alarm",
    "Answer",
    "BlockingClient",
    "Breakdown",
    "CallRecord",
    "Character",
    "Check",
    "CheckError",
    "Choice",
    "ChoiceError",
    "Client",
    "ClosedRecord",
    "Contest",
    "Cut",
    "Cutter",
    "CutterCount",
    "DeclaredRecord",
    "Die",
    "DieFairness",
    "Difficulty",
    "Entry",
    "Explode",
    "External",
    "ExternalOutcome",
    "Fairness",
    "Fate",
    "Formula",
    "FormulaOutcome",
    "FormulaWarning",
    "Head",
    "InputError",
    "Interpretation",
    "Invited",
    "JoinLinkStatus",
    "JoinStatus",
    "Limit",
    "MacroRoll",
    "Mine",
    "Modifier",
    "Newcomer",
    "NoticeRecord",
    "Odds",
    "Outcome",
    "Points",
    "Proof",
    "Reading",
    "Record",
    "RefusedError",
    "Report",
    "Reroll",
    "Retry",
    "RevealRecord",
    "Roll",
    "RollRecord",
    "Rolled",
    "RollsealError",
    "SealedRecord",
    "Seat",
    "SeatCuts",
    "SeatLuck",
    "SeatStatus",
    "Shortcut",
    "Spent",
    "Standings",
    "Step",
    "Table",
    "TableStatus",
    "Tables",
    "Term",
    "Testimony",
    "TooComplexError",
    "Trait",
    "TravellerPool",
    "TravellerPoolOutcome",
    "UnavailableError",
    "VerificationError",
    "VictoryEffect",
    "VictoryEffectOutcome",
    "VictoryGoal",
    "VictoryGoalOutcome",
    "VictoryPool",
    "VictoryPoolOutcome",
    "Visibility",
    "VoidOutcome",
    "audit",
    "breakdown",
    "choose",
    "connect",
    "connect_blocking",
    "connect_tables",
    "contest",
    "from_json",
    "interpret",
    "is_new_own",
    "join",
    "join_blocking",
    "may_be_green",
    "odds",
    "read_macro",
    "replay",
    "roll",
    "start_table",
    "start_table_blocking",
    "to_json",
    "to_markdown",
    "verify",
    "verify_proof",
    "who_could_steer",
]
