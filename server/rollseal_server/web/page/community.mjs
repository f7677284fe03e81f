/** On a community server's front page: who runs it, and Start a table. */

import { aboutServer, parseInvite, RollsealError, startTable } from "../client/rollseal.mjs";
import { h } from "../elements/base/dom.mjs";
import { text, words } from "../elements/base/words.mjs";
import { nameForm } from "../elements/seats/names.mjs";
import { HOME } from "./saved-seats.mjs";

/**
 * The panel for starting a table. Null on any other server, and on one that doesn't answer.
 * @param {(invite: import("./saved-seats.mjs").HeldInvite) => void} enter
 * @param {AbortSignal} signal
 */
export async function communityPanel(enter, signal) {
  const about = await aboutServer(HOME, { signal }).catch((error) => {
    if (!signal.aborted && !(error instanceof RollsealError)) throw error;
  });
  if (!about?.community) return null;
  const { run_by, expire_after } = about.community;

  /** @param {string} name */
  async function start(name) {
    const { invite } = await startTable(HOME, name);
    enter({ ...parseInvite(invite), isFounder: true });
  }

  const terms = [
    run_by ? words("Community.runBy", { who: h("bdi", {}, run_by) }) : text("Community.unnamed"),
    text("Community.trust"),
    expire_after && text("Community.expiry", { count: expire_after }),
  ];
  return h(
    "section",
    { class: "rs-panel rs-stack" },
    h("p", {}, text("Community.about")),
    nameForm({ label: text("Host.name"), caption: text("Community.start") }, start),
    h(
      "small",
      {},
      terms.flatMap((line) => (line ? [line, " "].flat() : [])),
    ),
  );
}
