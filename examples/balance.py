"""Study both house rules, and draw a chart: python balance.py [FILE]. It needs matplotlib."""

import sys

from matplotlib import pyplot
from matplotlib.ticker import PercentFormatter

from rollseal import Retry, TravellerPool, VictoryGoal, VictoryPool, contest, odds

SKILLS, MODIFIERS = range(1, 11), range(-4, 5)


def pool(skill, difficulty="average", wyrd=0):
    return VictoryPool(characteristic=6, skill=skill, difficulty=difficulty, wyrd=wyrd)


figure, ((success, duel), (damage, retry)) = pyplot.subplots(2, 2, figsize=(10, 7), layout="tight")

success.set(title="Victory pool: the chance of success", xlabel="Skill")
for difficulty in ("easy", "average", "tough"):
    chances = [odds(pool(skill, difficulty)).success for skill in SKILLS]
    success.plot(SKILLS, chances, "o-", label=difficulty.capitalize())

duel.set(title="Victory pool: against a rival with skill 5", xlabel="Skill")
duels = [contest(pool(skill), pool(5)) for skill in SKILLS]
for result in ("win", "tie", "lose"):
    duel.plot(SKILLS, [getattr(each, result) for each in duels], "o-", label=result.capitalize())

damage.set(title="Mean damage: weapon 5 against armour 3", xlabel="Skill")
attacks = {
    "Victory pool": [pool(skill) for skill in SKILLS],
    "Victory pool, with 1 Wyrd": [pool(skill, wyrd=1) for skill in SKILLS],
    "The original rule": [VictoryGoal(characteristic=6, skill=skill) for skill in SKILLS],
}
for name, checks in attacks.items():
    means = [odds(check, follow_up={"weapon": 5, "armour": 3}).mean for check in checks]
    damage.plot(SKILLS, means, "o-", label=name)

retry.set(title="Traveller: a total of 8 or more", xlabel="Net modifier")
policies = {
    "Take a costly success": None,
    "Retry it once": lambda outcome: Retry() if outcome.attempts == 1 else None,
    "Go on retrying": lambda outcome: Retry(),
}
for name, policy in policies.items():
    each_odds = (odds(TravellerPool(modifiers=[net]), choose=policy) for net in MODIFIERS)
    retry.plot(MODIFIERS, [each.at_least(8) for each in each_odds], "o-", label=name)

for chart in (success, duel, retry):
    chart.set_ylim(0, 1.03)
    chart.yaxis.set_major_formatter(PercentFormatter(1))
for chart in figure.axes:
    chart.set_ylim(bottom=0)
    chart.grid(alpha=0.3)
    chart.legend()
figure.savefig(path := sys.argv[1] if sys.argv[1:] else "balance.png")
print(f"Saved {path}")
