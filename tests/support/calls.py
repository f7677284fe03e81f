"""Forged ledgers with calls. Each starts with Ana as the GM, and Ben and Cal as players."""

from rollseal import Accept, Reroll
from tests.support.forge import ANA, BEN, CAL, HOST, Forge, sha

POOL = {"kind": "victory-pool", "characteristic": 6, "skill": 9, "difficulty": 1}
REROLL, SALT = {"type": "reroll", "die": 0}, "5a" * 16


def table():
    forge = Forge()
    forge.notice("seat-created", BEN)
    forge.notice("seat-created", CAL)
    return forge


def call(forge, check=None, **fields):
    terms = {"label": "", "seats": [ANA, BEN], "check": check or {"kind": "victory-pool"}}
    forge.add("call", **terms | {"target": None, "digest": None} | fields)
    return forge.head["seq"]


def hidden_call(forge, target):
    return call(forge, digest=sha(f"{SALT}:{target}"))


def close(forge, of, **fields):
    forge.add("closed", **{"of": of, "target": None, "salt": None} | fields)


def answer(forge, of, check=POOL, seat=BEN, **fields):
    return forge.post(forge.declared(check, answers=of, seat=seat, **fields)(), opened=False)


def choose(forge, roll, choice=Reroll(0)):  # noqa: B008
    same = {"seat": roll["seat"], "actor": roll["actor"]}
    return forge.post(forge.record(after=roll, choice=choice) | same, opened=False)


def attack(forge, visibility="public"):
    return forge.post(forge.record(POOL) | {"seat": BEN, "visibility": visibility}, opened=False)


def follow_up(forge, roll, more=0, **fields):
    dice = roll["roll"]["outcome"]["victory_dice"] + more
    check = {"kind": "victory-effect", "weapon": 4, "victory_dice": dice}
    return answer(forge, roll["seq"], check, **fields)


def honest(forge):
    """All that comes close to a breach, and is none."""
    climb = call(forge, {"kind": "victory-pool", "wyrd": 0, "modifiers": ["hard"]}, target=9)
    hard = POOL | {"modifiers": ["hard", 2]}
    answer(forge, climb, hard, ANA, actor="Thug")
    answer(forge, climb, hard, ANA, actor="Baron", visibility="gm")
    answer(forge, climb, hard, ANA, actor="Spy", visibility="gm")
    roll = choose(forge, answer(forge, climb, hard))
    close(forge, climb)
    close(forge, roll["seq"])
    follow_up(forge, roll)
    follow_up(forge, choose(forge, attack(forge), Accept()))
    close(forge, hidden_call(forge, -3), target=-3, salt=SALT)


def pair_call(forge, **fields):
    return call(forge, v=2, seats=[BEN], characters={BEN["id"]: ["Alia", "Bran"]}, **fields)


def _three_for_two_under_seals(forge):
    of = pair_call(forge)
    for actor in ("Alia", "Bran", "Cole"):
        answer(forge, of, actor=actor, visibility="gm")


def _one_of_two_twice(forge):
    answer(forge, of := pair_call(forge), actor="Alia")
    forge.reveal(answer(forge, of, actor="Alia", visibility="gm"))


def _a_blind_roll_followed_up_by_two_gms(forge):
    forge.notice("seat-created", dee := {"id": "s4", "name": "Dee"}, "gm")
    follow_up(forge, roll := attack(forge, "blind"), seat=ANA)
    follow_up(forge, roll, seat=dee)


def _twice_under_a_seal(forge):
    answer(forge, of := call(forge), visibility="gm")
    answer(forge, of, visibility="gm", actor="Another")


def _one_character_twice(forge):
    answer(forge, of := call(forge), seat=ANA, actor="Thug")
    forge.reveal(answer(forge, of, seat=ANA, actor="Thug", visibility="gm"))


def _rolled_after_the_close(forge):
    roll = forge.declared(POOL, answers=(of := call(forge)), seat=BEN)
    close(forge, of)
    forge.post(roll())


def _chosen_after_the_calls_close(forge):
    roll = answer(forge, of := call(forge))
    close(forge, of)
    choose(forge, roll)


def _chosen_after_an_earlier_steps_close(forge):
    latest = choose(forge, choose(forge, first := attack(forge)))
    close(forge, first["seq"])
    choose(forge, latest)


def _closed_twice(forge):
    close(forge, of := call(forge))
    close(forge, of)


def _followed_up_twice(forge):
    follow_up(forge, roll := attack(forge))
    follow_up(forge, roll, actor="Another")


def _chosen_after_the_follow_up(forge):
    follow_up(forge, roll := attack(forge))
    choose(forge, roll)


def _an_earlier_step_followed_up(forge):
    choose(forge, roll := attack(forge))
    follow_up(forge, roll)


def _a_choice_answers(forge):
    roll, of = attack(forge), call(forge)
    forge.post(forge.declared(after=roll, choice=REROLL, answers=of, seat=BEN)())


def _unearned_under_a_seal(forge):
    follow_up(forge, roll := attack(forge, "gm"), more=1)
    forge.reveal(roll)


def _a_blind_roll_followed_up(forge):
    follow_up(forge, attack(forge, "blind"))


def a_blind_roll_continued(forge, seat=BEN):
    """A `bad_parent` if the seat is a player's, as soon as it is revealed."""
    first = forge.post(forge.record(POOL) | {"seat": seat, "visibility": "blind"}, opened=False)
    forge.reveal(choose(forge, first))


CALL_TRICKS = {
    "an uncalled character answers": lambda forge: answer(forge, pair_call(forge), actor="Cole"),
    "three answers for two characters": _three_for_two_under_seals,
    "one of two characters twice": _one_of_two_twice,
    "a blind roll followed up by two GMs": _a_blind_roll_followed_up_by_two_gms,
    "another player's blind roll followed up": lambda forge: follow_up(
        forge, attack(forge, "blind"), seat=CAL
    ),
    "a GM follows up a roll that is not blind": lambda forge: follow_up(
        forge, attack(forge, "gm"), seat=ANA
    ),
    "a blind roll followed up": _a_blind_roll_followed_up,
    "an uncalled seat answers": lambda forge: answer(forge, call(forge), seat=CAL),
    "the host is called": lambda forge: call(forge, seats=[HOST]),
    "a notice is answered": lambda forge: answer(forge, 2),
    "a later entry is answered": lambda forge: answer(forge, 99),
    "a notice is closed": lambda forge: close(forge, 2),
    "two targets": lambda forge: call(forge, target=3, digest=sha("x")),
    "a target kept hidden": lambda forge: close(forge, hidden_call(forge, 3)),
    "an open target moved": lambda forge: close(forge, call(forge, target=3), target=4),
    "another kind": lambda forge: answer(forge, call(forge), "1d20"),
    "a modifier put last": lambda forge: answer(
        forge, call(forge, POOL | {"modifiers": [-1]}), POOL | {"modifiers": [2, -1]}
    ),
    "1 for true": lambda forge: answer(
        forge, call(forge, POOL | {"modifiers": [True]}), POOL | {"modifiers": [1]}
    ),
    "another seat's follow-up": lambda forge: follow_up(forge, attack(forge), seat=CAL),
    "twice under a seal": _twice_under_a_seal,
    "one character twice": _one_character_twice,
    "rolled after the close": _rolled_after_the_close,
    "chosen after the call's close": _chosen_after_the_calls_close,
    "chosen after an earlier step's close": _chosen_after_an_earlier_steps_close,
    "closed twice": _closed_twice,
    "followed up twice": _followed_up_twice,
    "chosen after the follow-up": _chosen_after_the_follow_up,
    "an earlier step followed up": _an_earlier_step_followed_up,
    "a choice answers": _a_choice_answers,
}
"""Each ends in an entry that is a `bad_call`, to a reader with or without the rules."""

TRICKS_AGAINST_THE_RULES = {
    "a term left at its default": lambda forge: answer(forge, call(forge, POOL | {"wyrd": 1})),
    "an unearned victory die": lambda forge: follow_up(forge, attack(forge), more=1),
    "unearned under a seal": _unearned_under_a_seal,
}
