/**
 * How each user gets a seat without a secret passing through Foundry.
 *
 * A browser makes a token and sends its hash ("ask"). A GM's browser registers the hash for the
 * sender's seat ("answer"). A GM who arrives later says so ("open"), and is asked then.
 */

import { connect, newToken, parseInvite, sha256 } from "../../client/rollseal.mjs";
import { text } from "../../elements/base/words.mjs";
import { followRoles, note, register, seatsOf } from "./seats.mjs";
import { errorText } from "./strings.mjs";
import { connectionAdvice } from "./trouble.mjs";

/** @import { Client } from "../../client/rollseal.mjs" */
/** @import { User, World } from "./world.mjs" */

export class Enrolment {
  /** Called when this user's own invite has been revoked, since a former GM had it. */
  onInviteRevoked = () => {};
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
    this.followRoles();
    this.#world.emit({ type: "open" });
  }

  /** Have the seats follow the users' roles, if this browser can. Each connection tries anew. */
  followRoles() {
    this.#inTurn(async () => {
      const [client, { table }] = [this.#seater, this.#world];
      if (!client || !table) return;
      if (await followRoles(this.#world, table, client)) this.onInviteRevoked();
    }).catch(console.error);
  }

  /** The client with which this browser can seat others just now. */
  get #seater() {
    return this.#client?.status === "connected" && this.#world.user.isGM ? this.#client : null;
  }

  /**
   * A user's seat. One who has never logged in is given it now, so that a call can wait for them.
   * @param {Client} client A GM's.
   * @param {User} user
   */
  seatOf(client, user) {
    return this.#inTurn(async () => {
      const unheld = sha256(newToken());
      return this.#world.seats[user.id] ?? register(this.#world, client, user, unheld);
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
   * @param {{hash: string}} ask
   * @param {User} sender
   */
  async #answer({ hash }, sender) {
    const client = this.#seater;
    if (!client) return;
    try {
      await register(this.#world, client, sender, hash);
      this.#world.emit({ type: "answer", hash });
    } catch (error) {
      this.#world.emit({ type: "answer", hash, refusal: errorText(error) });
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
    throw new Error(connectionAdvice(error, invite.url, world.page));
  });
  try {
    if (!client.table || !client.seat) throw new Error(text("Setup.hostLink"));
    if (client.role !== "gm") throw new Error(text("Setup.playerInvite"));
    const table = { url: invite.url, key: invite.key, id: client.table.id };
    if (world.table && table.id !== world.table.id) {
      await world.saveSeats({});
      await world.saveHistory({ former: {}, borrowed: {} });
    }
    const [{ user, seats }, invited] = [world, client.seat.id];
    const isFree = !seatsOf(world, user.id).length && !Object.values(seats).includes(invited);
    if (isFree || seats[user.id] === invited) {
      world.saveToken(table, invite.token);
      await world.saveSeats({ ...seats, [user.id]: invited });
    } else {
      // A GM who borrows another's invite has a seat of their own, which their old rolls name.
      const token = newToken();
      await note(world, "borrowed", user.id, invited);
      await register(world, client, user, sha256(token));
      world.saveToken(table, token);
    }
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
