/** Runs the scripts that node.py sends. Each line in is a script, and each line out an answer. */

import { Console } from "node:console";
import { createInterface } from "node:readline";

const AsyncFunction = (async () => {}).constructor;

// Standard output is for answers.
globalThis.console = new Console(process.stderr);

function send(answer) {
  process.stdout.write(`${JSON.stringify(answer, (_, value) => value ?? null)}\n`);
}

const describe = (error) => String(error?.stack ?? error);

async function run({ id, body, values }) {
  try {
    const script = new AsyncFunction(...Object.keys(values), body);
    send({ id, value: await script(...Object.values(values)) });
  } catch (error) {
    send({ id, error: describe(error) });
  }
}

process.on("uncaughtException", (error) => send({ uncaught: describe(error) }));

createInterface(process.stdin)
  .on("line", (line) => run(JSON.parse(line)))
  .on("close", () => process.exit());
