"""Search for the slowest check: python -m tests.sdk.formulas.climb [SECONDS [SEED]]

Cost comes from repetition, so a candidate is a few fragments, each stretched over a share of the
room that the limits leave. It is timed, because a count of lines can't see into a regex.
"""

import json
import random
import sys
import time
from itertools import cycle, product
from typing import NamedTuple

from rollseal.engine.limits import MAX_CHECK_BYTES
from rollseal.formulas.limits import MAX_DEPTH, MAX_LENGTH
from tests.sdk.formulas.costs import REFERENCE, USES, play_afresh, reference_for


class Words(NamedTuple):
    """The fragments of one dialect."""

    modifiers: str
    terms: str
    wraps: str
    name: str


WORDS = {
    None: Words(
        "k d dh r rr x xo x9>0 r<9 cs cf cs>0 odd even df sf min2 max0 ms1 k(0d0) !",
        "1 0 d6 d9 dc dF 0d0 d(d6) {0} {1}k {d6} 1[] abs(1) -1 .1 1D d66 @a @b @c",
        "(|) (|)d1 0d(|) {|} {|}k abs(|) -(0+1*|)[] (0+|) d6k(|) {|,0}cs0",
        "@%s",
    ),
    "avrae": Words(
        "kh999 kl998 ph1 pl1 k>0 p0 e9 eh1 el1 eh400 rr9 ro9 rol1 roh99 rah1 ra1 mi2 ma0",
        "1 0 d6 d9 d% 0d0 () (1) (1,) (d6) (d6)k1 (1)p1 1[] -1 .1 1<1 d66",
        "(|) (|,) (|)k1 (|,)ph0 -(0+1*|)[] (0+|) (|,0)k>0 (1<|)",
        "%s",
    ),
    "roll20": Words(
        "k999 d dh r9 ro9 r<2 ro<999 !9 !!9 !p9 !!>666666 >0 >1f1 cs>0 cf>0 s sd m mt m1",
        "1 0 d6 d9 dF 0d0 d(d6) {0} {1}k {d6}k {d6+1}>1 [[d6]] 1[] d9**.3 -1 .1 d66 @{a} ?{x|}",
        "(|) [[|]] (|)d1 0d(|) {|} {|}k {|}ddddddddd>1 abs(|) -(0+1*|)[] (0+|)[] {|,0}>0",
        "@{%s}",
    ),
}
SIGNS = [*"+-*/%,#[](){}@?|. \n\u200b", "[]", "@a", "@b", "@c", "a.", "d", "9"]
HEAPS = ["999d1", "999d2", "999d999999", "850d1", "850d999999", "450d1", "1d999", "99d9"]
VALUES = ["", " ", "1", "+1", "[]", "[", "#", "d6", "\n", 0, 0.5, 5e-324]
ROOM = MAX_CHECK_BYTES - 60
"""For the formula and its data, within the rest of the check's JSON."""


class Shape(NamedTuple):
    """Padding, then brackets around heaps of dice and a run of terms, then a tail."""

    dialect: str | None
    padding: str
    padding_share: float
    heap: str
    heap_modifiers: str
    heaps: int
    term: str
    term_modifiers: str
    joint: str
    wrap: str
    depth: int
    ending: str
    tail: str
    tail_share: float
    a: object
    b: object
    c: object

    def check(self):
        opening, closing = (half * self.depth for half in self.wrap.split("|"))
        before = opening + f"{self.heap}{self.heap_modifiers}+" * self.heaps
        term = self.term + self.term_modifiers
        after = term + closing + self.ending + stretch(self.tail, self.tail_share * MAX_LENGTH)
        run = stretch(term + self.joint, MAX_LENGTH - 1 - len(before) - len(after))
        formula = f" {before}{run}{after}"
        data = {"a": self.a, "b": self.b, "c": self.c}
        spelling, whole = WORDS[self.dialect].name, formula + self.padding
        data = {name: value for name, value in data.items() if spelling % name in whole}
        spare = ROOM - len(json.dumps([formula, data]))
        return stretch(self.padding, self.padding_share * spare) + formula, data, self.dialect


def stretch(fragment, room):
    return fragment * int(room // len(fragment)) if fragment else ""


def random_shape(rng, dialect):
    spellings, terms, wraps = (each.split() for each in WORDS[dialect][:3])
    a, b = (WORDS[dialect].name % name for name in "ab")

    def some(words, *counts):
        return "".join(rng.choices(words, k=rng.choice(counts)))

    def modifiers():
        return rng.choice(
            ["", some(spellings, 1, 3, 10), some(spellings, 2) * 5, some(spellings, 1) * 10]
        )

    def value():
        each = rng.choice(VALUES)
        return each * rng.choice([1, 1, 400, 2000]) if isinstance(each, str) else each

    return Shape(
        dialect=dialect,
        padding=rng.choice(["", a, a + b, some(SIGNS, 1, 2, 3)]),
        padding_share=rng.choice([0, 1, rng.random()]),
        heap=rng.choice(HEAPS),
        heap_modifiers=modifiers(),
        heaps=rng.choice([0, 1, 2, 4]),
        term=rng.choice([some(terms, 1), some(terms + SIGNS, 1, 2)]),
        term_modifiers=modifiers(),
        joint=rng.choice([*"+++-*,", ""]),
        wrap=rng.choice(wraps),
        depth=rng.choice([0, MAX_DEPTH - 1, rng.randrange(MAX_DEPTH)]),
        ending=some(SIGNS, 0, 0, 1),
        tail=some(SIGNS, 1, 2),
        tail_share=rng.choice([0, 0, rng.random()]),
        a=value(),
        b=value(),
        c=value(),
    )


def mutate(shape, rng):
    donor = random_shape(rng, shape.dialect)
    fields = rng.sample(Shape._fields, rng.choice([1, 1, 2, 3]))
    return shape._replace(**{field: getattr(donor, field) for field in fields})


def ratio(shape, use, tries):
    """Time the reference by turns with the shape, since a machine's speed drifts."""
    plays = (shape.check(), use), ((REFERENCE,), reference_for(use))
    times = [[seconds(*play) for play in plays] for _ in range(tries)]
    own, reference = map(min, zip(*times, strict=True))
    return own / reference


def seconds(check, use):
    start = time.thread_time()
    play_afresh(*check, use=use)
    return time.thread_time() - start


def climb(rng, dialect, use, steps=400):
    best, worst = random_shape(rng, dialect), 0
    for _ in range(steps):
        shape = mutate(best, rng)
        if ratio(shape, use, 1) > worst and (found := ratio(shape, use, 4)) > worst:
            best, worst = shape, found
    return best


def main(duration=60, seed=0):
    rng, deadline = random.Random(seed), time.monotonic() + duration
    for dialect, use in cycle(product(WORDS, USES)):
        if time.monotonic() > deadline:
            break
        shape = climb(rng, dialect, use)
        brief = {name: str(value)[:30] for name, value in shape._asdict().items()}
        print(f"{ratio(shape, use, 20):.1f} {use} {brief}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
