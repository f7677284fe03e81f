"""What a formula of any dialect stays within.

These decide which rolls are void, so they are part of the signed rules, and don't follow the
engine's limits.
"""

MAX_LENGTH = 1_000
MAX_DEPTH = 32
MAX_COUNT = 999
MAX_MODIFIERS = 10
MAX_DICE = 2_000
MAX_SIDES = 1_000_000
