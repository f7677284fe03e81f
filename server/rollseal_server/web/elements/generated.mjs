/** Made from the Python source by schemas/generate.py. */

// prettier-ignore
export const FALSE_ALARM_RATE = 0.01;

// prettier-ignore
export const MIN_PER_FACE = 10;

// prettier-ignore
export const MIN_PER_SEAT = 30;

// prettier-ignore
export const CUT_STATES = [
  "cut",
  "overtaken",
  "lapsed",
  "uncut"
];

// prettier-ignore
export const PHRASES = {
  "holds": "The server fixed a secret before it was asked, the roller's device added a number, and together those give only these dice. The server signed that, and it is unchanged.",
  "missing": "The server signed this, but its ledger no longer has it. The host restored an older backup, or rewrote the ledger. Keep the receipt, and ask the host.",
  "restored": "Entry {seq} says that a backup was restored, which may have lost rolls before it.",
  "ends": "Taking a follow-up ends the roll's choices."
};
