"""A designer's four questions, asked of Rollseal and written out in icepool."""

import multiprocessing
import time
from functools import partial

from icepool import d6, d20

import rollseal
import rollseal.engine.odds  # Neither side's imports are timed.
from rollseal import Retry, TravellerPool, VictoryPool

SHOT = VictoryPool(characteristic=6, skill=5, difficulty="average")
RIVAL = VictoryPool(characteristic=8, skill=2, difficulty="average")


def _total(check):
    return d20.highest(check.skill) + check.characteristic


def _victory_dice(total):
    return 0 if total < 23 else max((total - 21) // 3, 1)


def _damage(total):
    point = d6 <= 4
    return ((5 + _victory_dice(total)) @ point - 3 @ point).clip(0) if total >= 20 else 0


def _retry_once(outcome):
    return Retry() if outcome.attempts == 1 else None


QUESTIONS = {
    "Victory dice": (
        lambda: rollseal.odds(SHOT, of="victory_dice").mean,
        lambda: _total(SHOT).map(_victory_dice).mean(),
    ),
    "An opposed roll": (
        lambda: rollseal.contest(SHOT, RIVAL).win,
        lambda: (_total(SHOT) > _total(RIVAL)).probability(True),
    ),
    "One retry": (
        lambda: rollseal.odds(TravellerPool(), choose=_retry_once).at_least(8),
        lambda: (2 @ d6).reroll([6, 7], depth=1).probability(">=", 8),
    ),
    "Damage": (
        lambda: rollseal.odds(SHOT, follow_up={"weapon": 5, "armour": 3}).mean,
        lambda: _total(SHOT).map(_damage).mean(),
    ),
}


def _ask(name, side, earlier):
    question = QUESTIONS[name][side]
    for _ in range(earlier):
        question()
    start = time.process_time()
    answer = question()
    return (time.process_time() - start) * 1e6, answer


def _microseconds(answers, *question):
    """In a process of its own, since both sides keep what they have worked out."""
    with multiprocessing.get_context("fork").Pool(1) as child:
        took, answer = child.apply(_ask, question)
    answers.add(answer)
    return took


def comparisons(size, medians):
    """For each question, asked first and asked again: a name, our time and icepool's."""
    for name in QUESTIONS:
        for when, earlier in {"first": 0, "again": 3}.items():
            answers = set()
            sides = (partial(_microseconds, answers, name, side, earlier) for side in (0, 1))
            times = medians(size.rounds * 5, *sides)
            assert len(answers) == 1, f"{name}: the answers differ: {answers}"
            yield f"{name}, {when} | icepool", *times
