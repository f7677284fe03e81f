/** What the elements and their shells ask of plain values. */

import { RollsealError } from "../../client/rollseal.mjs";

export const MAX_LABEL = 200;
export const MAX_ACTOR = 100;

/**
 * A receipt less its opening. All who hold it have the same text, so it identifies the entry.
 * @param {string} receipt
 */
export function sealedPart(receipt) {
  return receipt.split("~")[0];
}

/** @param {unknown} error */
export function codeOf(error) {
  return error instanceof RollsealError ? error.code : null;
}

/**
 * Whether a refusal is because the table is gone.
 * @param {unknown} error
 */
export function isDeleted(error) {
  return error instanceof RollsealError && error.reason === "deleted";
}

/**
 * Whether two JSON values are equal, in whatever order their fields come.
 * @param {any} a
 * @param {any} b
 * @returns {boolean}
 */
export function same(a, b) {
  if (!a || !b || typeof a !== "object" || typeof b !== "object") {
    return JSON.stringify(a) === JSON.stringify(b);
  }
  const names = Object.keys(a);
  if (Array.isArray(a) !== Array.isArray(b) || names.length !== Object.keys(b).length) return false;
  return names.every((name) => Object.hasOwn(b, name) && same(a[name], b[name]));
}

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
