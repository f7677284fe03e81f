/** A module as a user would write it. Strict TypeScript must accept it, but for the marked lines. */

import { connect, RollsealError, verify } from "rollseal";
import type { AnyCheck, Check, Checks, Client, Outcome, Reading } from "rollseal";

const POOL = { kind: "victory-pool", characteristic: 6, skill: 7, difficulty: "tough" } as const;

export async function play(invite: string) {
  const table = await connect(invite);
  try {
    const { receipt } = await table.roll("1d1 + @str.mod", { data: { str: { mod: 3 }, hp: 9 } });
    const { state, checks, roll } = await verify(receipt, table.key);
    const pool = await table.roll({ ...POOL, modifiers: ["hard", { value: 1, label: "aim" }] });
    const points = pool.roll && pointsOf(pool.roll.outcome);
    return [state, checks.signature, roll?.check, roll?.outcome.total, typeof points];
  } finally {
    table.close();
  }
}

export const codeOf = (error: unknown) => error instanceof RollsealError && error.code;

export async function rollAll(table: Client, text: string): Promise<Reading[]> {
  try {
    for (const { check, label, visibility } of await table.readMacro(text, { data: { a: 1 } })) {
      await table.roll(check, { label, visibility: visibility ?? "public" });
    }
    return (await table.interpret("3d6x5")).readings;
  } catch (error) {
    return error instanceof RollsealError ? error.readings : [];
  }
}

function pointsOf(outcome: Outcome): number | string | null {
  // @ts-expect-error Not every kind has them.
  void outcome.victory_points;
  switch (outcome.kind) {
    case "victory-pool":
      return outcome.victory_points;
    case "traveller-pool":
      // @ts-expect-error This kind has none.
      return outcome.victory_points;
    case "example.year-zero":
      return outcome.successes;
    default:
      return outcome.total ?? null;
  }
}

export async function allowed(table: Client, check: Check, fromForm: AnyCheck, seats: string[]) {
  const goal: Checks["traveller-pool"] = { kind: "traveller-pool", routine: true };
  for (const each of [check, goal, "2d6"]) await table.roll(each);
  await table.roll(fromForm);
  await table.roll({ kind: "example.year-zero", anything: 1 });
  await table.odds(POOL);
  await table.call({ kind: "traveller-pool", skill: { required: 1 } }, { seats });
  const rolled = await table.roll(POOL);
  if (rolled.roll) await table.choose(rolled, rolled.roll.outcome.choices[0]);
}

export async function refused(table: Client, seats: string[]): Promise<Check> {
  // @ts-expect-error A misspelt field.
  await table.roll({ ...POOL, wyrds: 2 });
  // @ts-expect-error A misspelt field of a group.
  await table.roll({ kind: "traveller-pool", skill: { level: 1, required: 1, penality: 1 } });
  // @ts-expect-error A missing field.
  await table.roll({ kind: "victory-pool", skill: 7 });
  // @ts-expect-error A misspelt kind.
  await table.roll({ kind: "victory-pol" });
  // @ts-expect-error A value that is not one of the field's.
  await table.odds({ ...POOL, difficulty: "hard" });
  // @ts-expect-error A misspelt option.
  await table.roll("1d6", { visiblity: "gm" });
  // @ts-expect-error A misspelt field in a call.
  await table.call({ kind: "victory-pool", dificulty: 9 }, { seats });
  // @ts-expect-error A misspelt field in a variable.
  return { kind: "formula", formula: "1d6", date: {} };
}
