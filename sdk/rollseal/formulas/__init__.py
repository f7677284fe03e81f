"""Dice formulas, in three dialects.

Reading: `source` fills in names (`template`), and one of the `dialects` parses the text into a
`tree`. On the way, `nodes` works out what needs no dice, and `refusals` finds what can't work or
passes the `limits`. `hints` adds advice to a refusal.

Using the tree: `rolls` rolls it, by the `evaluator`; `distribution` works out its odds; and
`interpreter` gives its `meaning` and any `slips`. The rules they share are in `arithmetic`,
`modifiers` and `results`.
"""
