/** What needs no seat: joining a table by its link, and starting one on a community server. */

import { readHex } from "./bytes.mjs";
import { isPassing, refuseOptions, RollsealError } from "./errors.mjs";
import {
  newToken,
  parseInvite,
  parseJoinLink,
  serverAddress,
  writeInvite,
  writeJoinLink,
} from "./invites.mjs";
import { sha256 } from "./sha256.mjs";
import { Socket, webSocketClass, wrongKey } from "./socket.mjs";
import { abortable, sleep } from "./waiting.mjs";

/** @import { Abortable, Invited } from "./client.mjs" */
/** @import { JoinLink } from "./invites.mjs" */
/** @import { Storage } from "./memory.mjs" */
/** @import { Community, Table } from "./protocol.mjs" */
/** @import { Request } from "./socket.mjs" */

/**
 * @typedef {object} JoinStatus How a request for a seat stands.
 * @property {"waiting" | "admitted"} state
 * @property {string} table Its name.
 * @property {string} name
 * @property {string} digits The GM sees the same four beside the name.
 * @property {string | null} expires
 * @property {string} invite A password, which works once the state is "admitted".
 */

const RESEND_MS = [200, 1000];
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [500, 5000];

/**
 * What a server says of itself. `community` is null unless anyone may start a table there.
 * @param {string} url
 * @param {Abortable} [options]
 * @returns {Promise<{key: string, community: Community | null}>}
 */
export async function aboutServer(url, { signal, ...unknown } = {}) {
  refuseOptions(unknown);
  const { key, community } = await ask(requireAddress(url), { type: "about" }, signal);
  return { key, community };
}

/**
 * Start a table on a community server, as its GM. The invite pins the key that it gives.
 * @param {string} url
 * @param {string} name
 * @param {Abortable} [options]
 * @returns {Promise<Invited & {table: Table, invite: string}>}
 */
export async function startTable(url, name, { signal, ...unknown } = {}) {
  refuseOptions(unknown);
  const [address, token] = [requireAddress(url), newToken()];
  const request = { type: "start_table", name, token_hash: sha256(token) };
  const { key, table, seat } = await ask(address, request, signal);
  const invite = writeInvite({ url: address, token, key: readHex(key, "The server's key") });
  return { table, seat, role: "gm", invite };
}

/**
 * The name of a join link's table, and whether a GM must let newcomers in. Nobody is told.
 * @param {string} link
 * @param {Abortable} [options]
 * @returns {Promise<{table: string, mode: "ask" | "open"}>}
 */
export async function previewJoin(link, { signal, ...unknown } = {}) {
  refuseOptions(unknown);
  const { table, mode } = await askBy(parseJoinLink(link), { type: "preview_join" }, signal);
  return { table, mode };
}

/**
 * @typedef {object} JoinOptions
 * @property {Storage} [storage] With it, the same link and name later give the same request, or
 *   its seat.
 * @property {(status: JoinStatus) => unknown} [onWaiting] Called once if a GM must decide. `join`
 *   then waits until one has.
 * @property {JoinStatus} [replaces] An earlier request, which is withdrawn if it still waits.
 */

/**
 * Ask for a seat with a join link. Only the hash of the seat's token leaves this device.
 * @param {string} link
 * @param {string} name
 * @param {JoinOptions & Abortable} [options]
 * @returns {Promise<JoinStatus>}
 */
export async function join(link, name, { storage, onWaiting, replaces, signal, ...unknown } = {}) {
  refuseOptions(unknown);
  const given = parseJoinLink(link);
  const kept = new KeptTokens(given, storage);
  const token = kept.tokenFor(name);
  const earlier = replaces && sha256(parseInvite(replaces.invite).token);
  const request = { type: "join", name, token_hash: sha256(token), replaces: earlier };
  const own = { name, digits: sha256(token).slice(0, 4), invite: writeInvite({ ...given, token }) };

  /** @returns {Promise<JoinStatus>} */
  const look = async () => {
    try {
      const { state, table, expires } = await askBy(given, request, signal);
      return { state, table, expires, ...own };
    } catch (error) {
      if (endsRequest(error)) kept.forget(name);
      throw error;
    }
  };

  let status = await look();
  if (!onWaiting || status.state !== "waiting") return status;
  onWaiting(status);
  for (let pause = FIRST_PAUSE_MS; status.state === "waiting"; pause *= 1.1) {
    await abortable(sleep(Math.min(pause, LONGEST_PAUSE_MS)), signal);
    try {
      status = await look();
    } catch (error) {
      if (!isPassing(error)) throw error;
    }
  }
  return status;
}

/**
 * The name under which this device last asked by a link, and which `join` would resume; or null.
 * @param {string} link
 * @param {Storage} storage
 */
export function askedAs(link, storage) {
  return [...new KeptTokens(parseJoinLink(link), storage).read().keys()].at(-1) ?? null;
}

/**
 * Erase this device's tokens for a link, which would otherwise seat whoever opens it here.
 * @param {string} link
 * @param {Storage} storage
 */
export function forgetJoin(link, storage) {
  const kept = new KeptTokens(parseJoinLink(link), storage);
  for (const name of kept.read().keys()) kept.forget(name);
}

/** This device's tokens for one join link, by name. A storage that fails keeps nothing. */
class KeptTokens {
  #storage;
  #item;

  /**
   * @param {JoinLink} link
   * @param {Storage} [storage]
   */
  constructor(link, storage) {
    this.#storage = storage;
    // The address is in it, so that a link with another one can't be given these tokens.
    this.#item = `rollseal.join.${sha256(writeJoinLink(link)).slice(0, 32)}`;
  }

  /** @returns {Map<string, string>} */
  read() {
    try {
      return new Map(JSON.parse(this.#storage?.getItem(this.#item) ?? "[]"));
    } catch {
      return new Map();
    }
  }

  /** @param {string} name */
  tokenFor(name) {
    const tokens = this.read();
    const token = tokens.get(name) ?? newToken();
    tokens.delete(name);
    this.#write(tokens.set(name, token));
    return token;
  }

  /** @param {string} name */
  forget(name) {
    const tokens = this.read();
    tokens.delete(name);
    this.#write(tokens);
  }

  /** @param {Map<string, string>} tokens */
  #write(tokens) {
    try {
      if (tokens.size) this.#storage?.setItem(this.#item, JSON.stringify([...tokens]));
      else this.#storage?.removeItem(this.#item);
    } catch {
      // The request can still be waited for in this tab.
    }
  }
}

/**
 * Whether a refusal shows that its token will never have a seat.
 * @param {unknown} error
 */
function endsRequest(error) {
  if (!(error instanceof RollsealError)) return false;
  return error.code === "bad_request" || ["turned_away", "revoked"].includes(`${error.reason}`);
}

/**
 * @param {JoinLink} link
 * @param {Request} request
 * @param {AbortSignal} [signal]
 */
async function askBy({ url, code, key }, request, signal) {
  const reply = await ask(url, { ...request, code }, signal);
  if (reply.key !== key) throw wrongKey(url, "join link");
  return reply;
}

/**
 * Send one request on a socket of its own. It is resent a few times, since a reply that was lost
 * may have given a token its seat.
 * @param {string} url
 * @param {Request} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
async function ask(url, request, signal) {
  const Implementation = await webSocketClass();
  for (let attempt = 0; ; attempt++) {
    signal?.throwIfAborted();
    const socket = new Socket(url, Implementation);
    try {
      return await abortable(socket.askFirst(request), signal);
    } catch (error) {
      if (!isPassing(error) || attempt === RESEND_MS.length) throw error;
    } finally {
      socket.close();
    }
    await abortable(sleep(RESEND_MS[attempt]), signal);
  }
}

/** @param {string} url */
function requireAddress(url) {
  const address = serverAddress(url);
  if (address) return address;
  throw new RollsealError("bad_request", "url must be an http or https address.", { field: "url" });
}
