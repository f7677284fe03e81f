/** What TypeScript sees of the npm package. The rest is compiled from the JSDoc. */

import type { Checks } from "./kinds.mjs";
import type { CheckOf } from "./checks.mjs";

export * from "./rollseal.mjs";
export type { Checks, Outcomes } from "./kinds.mjs";

/** A check whose kind is written out, so that a built-in one's fields are checked. */
export type Check = CheckOf<keyof Checks | `${string}.${string}`>;

/** A check whose kind is known only at run time, such as one that a form has made. */
export type AnyCheck = CheckOf<string>;
