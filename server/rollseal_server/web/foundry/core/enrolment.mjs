/**
 * How each user gets a seat without a secret passing through Foundry.
 *
 * A browser makes a token and sends its hash ("ask"). A GM's browser registers the hash for the
 * sender's seat ("answer"). A GM who arrives later says so ("open"), and is asked then.
 */

import { connect, newToken, parseInvite, sha256 } from "../../client/rollseal.mjs";
import { text } from "../../elements/base/words.mjs";
import { messageOf, oneLine } from "./strings.mjs";
import { explain } from "./trouble.mjs";

/** @import { Client } from "../../client/rollseal.mjs" */
/** @import { User, World } from "./world.mjs" */

/** Leaves room in the name of a seat for a suffix. */
const MAX_NAME = 80;

export class Enrolment {
  /** @type {Client | null} Set while this browser can seat others. */
  #client = null;
  /** @type {((message: any) => void) | null} Set while this browser waits for a seat. */
  #hearGm = null;
  /** @type {Promise<unknown>} */
  #latest = Promise.resolve();
  #world;

  /** @param {World} world */
  constructor(world) {
    this.#world = world;
  }

  /**
   * @param {any} message From another browser, so it may be anything.
   * @param {User} sender
   */
  hear(message, sender) {
    if (message?.type === "ask") this.#inTurn(() => this.#answer(message, sender));
    else if (sender.isGM) this.#hearGm?.(message);
  }

  /**
   * Wait, for as long as it takes, until a GM has registered a token for this user.
   * @param {AbortSignal} signal
   * @returns {Promise<string>}
   */
  request(signal) {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener("abort", () => reject(signal.reason));
      let token = "";
      const ask = () => {
        // Never the same twice: another player could claim a hash that has gone unanswered.
        token = newToken();
        this.#world.emit({ type: "ask", hash: sha256(token) });
      };
      this.#hearGm = (message) => {
        if (message?.type === "open" && !signal.aborted) ask();
        if (message?.type !== "answer" || message.hash !== sha256(token)) return;
        this.#hearGm = null;
        if (message.refusal) reject(new Error(message.refusal));
        else resolve(token);
      };
      ask();
    });
  }

  /**
   * Seat whoever asks from now on, if this user and their seat are both a GM's.
   * @param {Client} client
   */
  open(client) {
    if (client.role !== "gm" || !this.#world.user.isGM) return;
    this.#client = client;
    this.#world.emit({ type: "open" });
  }

  /**
   * A user's seat. One who has never logged in is given it now, so that a call can wait for them.
   * @param {Client} client A GM's.
   * @param {User} user
   */
  seatOf(client, user) {
    return this.#inTurn(async () => {
      const unheld = sha256(newToken());
      return this.#world.seats[user.id] ?? this.#seat(client, user, unheld);
    });
  }

  /**
   * One at a time, since each rewrites the list of seats.
   * @template T
   * @param {() => Promise<T>} work
   */
  #inTurn(work) {
    return (this.#latest = this.#latest.then(work, work));
  }

  /**
   * @param {Client} client
   * @param {User} user
   * @param {string} hash
   */
  async #seat(client, user, hash) {
    const seat = await register(client, user, this.#world.seats[user.id], hash);
    await this.#world.saveSeats({ ...this.#world.seats, [user.id]: seat });
    return seat;
  }

  /**
   * @param {{hash: string}} ask
   * @param {User} sender
   */
  async #answer({ hash }, sender) {
    if (this.#client?.status !== "connected") return;
    try {
      await this.#seat(this.#client, sender, hash);
      this.#world.emit({ type: "answer", hash });
    } catch (error) {
      this.#world.emit({ type: "answer", hash, refusal: messageOf(error) });
    }
  }
}

/**
 * Tie the world to the table that a GM's invite is for.
 * @param {World} world
 * @param {string} pasted
 */
export async function acceptInvite(world, pasted) {
  const invite = parseInvite(pasted);
  const client = await connect(invite).catch((error) => {
    throw new Error(explain(error, invite.url, world.page));
  });
  try {
    if (!client.table || !client.seat) throw new Error(text("Setup.hostLink"));
    if (client.role !== "gm") throw new Error(text("Setup.playerInvite"));
    const table = { url: invite.url, key: invite.key, id: client.table.id };
    const seats = table.id === world.table?.id ? world.seats : {};
    let { token } = invite;
    let seat = seats[world.user.id] ?? client.seat.id;
    // A second GM who borrows the first one's invite keeps the seat that their old rolls name.
    if (seat !== client.seat.id) {
      token = newToken();
      seat = await register(client, world.user, seat, sha256(token));
    }
    world.saveToken(table, token);
    await world.saveSeats({ ...seats, [world.user.id]: seat });
    await world.saveTable(table);
    return { name: client.table.name, url: table.url };
  } finally {
    client.close();
  }
}

/**
 * Have this browser use the secret and the token of My link from another of the user's devices.
 * @param {World} world
 * @param {string} pasted
 */
export async function acceptMyLink(world, pasted) {
  const [{ table }, link] = [world, parseInvite(pasted)];
  if (!table) throw new Error(text("Trouble.noTable"));
  if (!link.own) throw new Error(text("MyLink.plain"));
  if (link.key !== table.key) throw new Error(text("MyLink.otherSeat"));
  /** @param {Parameters<typeof connect>[1]} options */
  const seatWith = async (options) => {
    const client = await connect({ ...link, url: table.url }, options);
    client.close();
    return client.seat?.id;
  };
  const seat = await seatWith({ own: false });
  if (!seat || seat !== world.seats[world.user.id]) throw new Error(text("MyLink.otherSeat"));
  await seatWith({ storage: world.storage, own: "link" });
  world.saveToken(table, link.token);
}

/**
 * Give a user's seat one more token, or make them a seat. Returns the seat's id.
 * @param {Client} client
 * @param {User} user
 * @param {string | undefined} seatId
 * @param {string} hash
 */
async function register(client, user, seatId, hash) {
  const role = user.isGM ? "gm" : "player";
  // Without a hash, the client would make a token of its own.
  const tokenHash = String(hash);
  const seat = (await client.seats()).find(({ id }) => id === seatId);
  // A new token would undo the revocation.
  if (seat?.revoked) throw new Error(text("Trouble.revoked"));
  if (seat?.role === role) return (await client.invite(seat.id, { tokenHash })).seat.id;

  const name = oneLine(user.name, MAX_NAME);
  const created = await client.createSeat(name, { role, tokenHash }).catch((error) => {
    if (error.field !== "name") throw error;
    // The name is the host's, or that of a seat which may be someone else's.
    return client.createSeat(`${name} (${tokenHash.slice(0, 4)})`, { role, tokenHash });
  });
  return created.seat.id;
}
