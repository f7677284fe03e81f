"""What any roll stays within, so that its receipt always fits in a frame."""

MAX_STEPS = 40
MAX_DICE = 2_000
"""The most dice in all of a roll's steps together."""
MAX_CHECK_BYTES = 8 * 1024
MAX_OUTCOME_BYTES = 16 * 1024
MAX_CHOICE_BYTES = 256
MAX_BREAKDOWN_BYTES = 256 * 1024
MAX_BANDS = 100
