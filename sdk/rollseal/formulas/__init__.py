"""Dice formulas, in three dialects.

Reading: `source` fills in names (`template`), and one of the `dialects` parses the text into a
`tree`. On the way, `nodes` works out what needs no dice, and `refusals` finds what can't work or
passes the `limits`. `doubts` refuses what may not be meant, and offers readings. `messages` finds
the formulas in a macro, once `expansion` has written out its names.

Using the tree: `totals` rolls it, as one of the `plain_sums` or by the `evaluator`; `odds` works
out its odds; and `meaning` says it in words. The rules they share are in
`arithmetic`, `modifiers`, `results` and `rerolls_and_explosions`.
"""
