"""Play the real rules on chosen faces, and on every possible run of faces."""

from collections import defaultdict
from fractions import Fraction

from rollseal.local import admitted


class OutOfFacesError(Exception):
    def __init__(self, sides):
        self.sides = sides


class Scripted:
    def __init__(self, *faces):
        self.faces, self.drawn = faces, []

    def draw(self, sides):
        if len(self.drawn) == len(self.faces):
            raise OutOfFacesError(sides)
        self.drawn.append((sides, self.faces[len(self.drawn)]))
        return self.drawn[-1][1]

    def draw_many(self, number, sides):
        return [self.draw(sides) for _ in range(number)]


def play(check, *faces):
    """The outcome of a check whose dice show exactly these faces."""
    (system, valid), dice = admitted(check), Scripted(*faces)
    outcome = system.start(valid, dice)
    assert len(dice.drawn) == len(faces)
    return outcome


def then(check, outcome, choice, *faces):
    assert choice in outcome.choices
    return admitted(check)[0].advance(check, outcome, choice, Scripted(*faces))


def brute_force(check, *, most_dice=99, choose=None):
    """The chance of each outcome, and of the runs that were given up after `most_dice`."""
    system, valid = admitted(check)
    chances, given_up, runs = defaultdict(Fraction), Fraction(0), [((), Fraction(1))]
    while runs:
        faces, chance = runs.pop()
        try:
            outcome = system.start(valid, dice := Scripted(*faces))
            while choose and outcome.choices and (choice := choose(outcome)):
                outcome = system.advance(valid, outcome, choice, dice)
            chances[outcome] += chance
        except OutOfFacesError as more:
            if len(faces) == most_dice:
                given_up += chance
            else:
                runs += [((*faces, f), chance / more.sides) for f in range(1, more.sides + 1)]
    return chances, given_up


def by(field, chances):
    totals = defaultdict(Fraction)
    for outcome, chance in chances.items():
        totals[getattr(outcome, field)] += chance
    return dict(totals)
