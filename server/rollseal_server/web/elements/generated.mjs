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
