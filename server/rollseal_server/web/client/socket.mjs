/** One websocket to a server, from its `hello` until it is lost. */

import { utf8 } from "./bytes.mjs";
import { RollsealError } from "./errors.mjs";
import { isLoopback } from "./invites.mjs";
import { MAX_FRAME_IN, PROTOCOL } from "./protocol.mjs";

/** @typedef {{type: string, [field: string]: unknown}} Request */

/**
 * How often a connection is tested. Browsers hide pings, so only a question shows that it is dead.
 */
const PULSE_MS = 10_000;

/** @returns {Promise<typeof WebSocket>} Node has had one of its own only since version 22. */
export async function webSocketClass() {
  if (globalThis.WebSocket) return globalThis.WebSocket;
  try {
    // The cast keeps Node's types out of code that is checked as a browser's.
    return (await import(/** @type {string} */ ("ws"))).WebSocket;
  } catch {
    const message = 'There is no WebSocket here. Use Node 22 or later, or run "npm install ws".';
    throw new RollsealError("unsupported", message);
  }
}

export class Socket {
  /** @type {Promise<RollsealError>} Settles with the cause, once the socket is of no more use. */
  lost;
  /** @type {(table: import("./protocol.mjs").Table) => void} */
  onTable = () => {};
  /** @type {(newcomers: import("./protocol.mjs").Newcomer[]) => void} */
  onNewcomers = () => {};
  /** @type {(roster: import("./characters.mjs").Roster) => void} */
  onCharacters = () => {};
  /** @type {Map<string, number>} By seat, the latest version of its characters. */
  #versions = new Map();
  /** @type {(cause: RollsealError) => void} */
  #onLost = () => {};
  /** @type {RollsealError | null} */
  #cause = null;
  /** @type {Map<number, {resolve: (reply: any) => void, reject: (error: Error) => void}>} */
  #waiting = new Map();
  /** @type {any[]} */
  #entries = [];
  #onEntry = () => {};
  #lastId = 0;
  #quietPulses = 0;
  #pulse;
  #url;
  #opened;
  #websocket;

  /**
   * @param {string} url The server's address.
   * @param {typeof WebSocket} Implementation From `webSocketClass`.
   * @param {WebSocket} [early] Used if it leads to that server, and has not closed.
   */
  constructor(url, Implementation, early) {
    this.#url = url;
    this.lost = new Promise((resolve) => (this.#onLost = resolve));
    const address = `${url.replace("http", "ws")}ws`;
    const isOfUse = early?.url === address && early.readyState <= early.OPEN;
    try {
      this.#websocket = isOfUse ? early : new Implementation(address);
    } catch {
      throw unreachable(url);
    }
    this.#opened = new Promise((resolve) => (this.#websocket.onopen = resolve));
    this.#websocket.onmessage = ({ data }) => this.#receive(data);
    this.#websocket.onclose = this.#websocket.onerror = () => this.close();
    this.#pulse = setInterval(() => this.#feelPulse(), PULSE_MS);
  }

  /**
   * @param {import("./invites.mjs").Invite} invite
   * @returns {Promise<import("./protocol.mjs").Welcome>}
   */
  async greet({ token, key }) {
    const welcome = await this.askFirst({ type: "hello", protocol: PROTOCOL, token });
    if (welcome.key !== key) throw wrongKey(this.#url, "invite");
    return welcome;
  }

  /** @param {Request} request */
  async askFirst(request) {
    const { readyState, OPEN } = this.#websocket;
    if (readyState !== OPEN) await Promise.race([this.#opened, this.lost]);
    return this.ask(request);
  }

  /**
   * Send a request once. Rejects with the server's refusal, or the loss of the socket.
   * @param {Request} request
   * @returns {Promise<any>}
   */
  async ask(request) {
    if (this.#cause) throw this.#cause;
    const id = ++this.#lastId;
    this.#websocket.send(write({ ...request, id }));
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  /** The next entry that a `watch` has pushed. */
  async nextEntry() {
    while (!this.#cause) {
      if (this.#entries.length) return this.#entries.shift();
      await new Promise((resolve) => (this.#onEntry = () => resolve(null)));
    }
    throw this.#cause;
  }

  /** Gives the socket up at once: on a dead connection, a closing handshake takes minutes. */
  close(cause = unreachable(this.#url)) {
    if (this.#cause) return;
    this.#cause = cause;
    clearInterval(this.#pulse);
    this.#websocket.close();
    this.#onLost(cause);
    this.#onEntry();
    for (const { reject } of this.#waiting.values()) reject(cause);
  }

  /** @param {string} frame */
  #receive(frame) {
    this.#quietPulses = 0;
    const message = parse(frame);
    const waiting = this.#waiting.get(message?.id);
    if (message?.type === "renamed") this.onTable(message.table);
    if (message?.type === "characters") this.#noteCharacters(message);
    if (!message) {
      this.close(new RollsealError("bad_reply", "The server's reply is not a Rollseal message."));
    } else if (waiting) {
      this.#waiting.delete(message.id);
      if (message.type === "error")
        waiting.reject(new RollsealError(message.code, message.message, message));
      else waiting.resolve(message);
    } else if (message.type === "entry") {
      this.#entries.push(message);
      this.#onEntry();
    } else if (message.type === "newcomers") {
      this.onNewcomers(message.newcomers);
    }
  }

  /**
   * A push and a reply may pass each other.
   * @param {import("./characters.mjs").Roster & {version: number}} roster
   */
  #noteCharacters(roster) {
    if (roster.version < (this.#versions.get(roster.seat.id) ?? 0)) return;
    this.#versions.set(roster.seat.id, roster.version);
    this.onCharacters(roster);
  }

  #feelPulse() {
    const { readyState, OPEN } = this.#websocket;
    if (readyState !== OPEN || ++this.#quietPulses > 2) this.close();
    // Any answer will do, even the refusal that the host gets.
    else if (this.#quietPulses === 2) this.ask({ type: "tickets", count: 1 }).catch(() => {});
  }
}

/**
 * @param {string} url
 * @param {"invite" | "join link"} link
 */
export function wrongKey(url, link) {
  return new RollsealError(
    "wrong_key",
    `The server at ${url} has another key than the ${link}. It was set up afresh, ` +
      `or it is not the same server. Ask the GM for a new ${link}.`,
  );
}

/**
 * A request's frame. Throws if the server could not read its id, and so would never answer.
 * @param {Request} request
 */
function write(request) {
  const frame = JSON.stringify(request, (field, value) => {
    if (typeof value === "string" && /\p{Surrogate}/u.test(value)) {
      throw new RollsealError("bad_request", `${field} has half of a character, as if cut short.`);
    }
    return value;
  });
  if (utf8(frame).length > MAX_FRAME_IN) {
    const message = `The request is over the limit of ${MAX_FRAME_IN / 1024} KiB.`;
    throw new RollsealError("bad_request", message);
  }
  return frame;
}

/** @param {string} frame */
function parse(frame) {
  try {
    return JSON.parse(frame);
  } catch {
    return null;
  }
}

/**
 * The error for a failed connection. Browsers keep the reason to themselves, so it names likely
 * ones.
 * @param {string} url
 */
function unreachable(url) {
  const isPlain = url.startsWith("http:") && !isLoopback(url);
  const blocked = isPlain && globalThis.location?.protocol === "https:";
  const advice = blocked
    ? "An https page can only connect to a server that has https too."
    : "If that address opens in a browser, a proxy may not be passing websockets.";
  return new RollsealError("unavailable", `Can't reach a Rollseal server at ${url}. ${advice}`);
}
