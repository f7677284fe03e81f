/**
 * Which seat is each user's. A seat's role is fixed, so a user whose role changes gets a new seat.
 * It takes over their characters. The old one is revoked, and is remembered for the rolls that name it.
 */

import { newToken, sha256 } from "../../client/rollseal.mjs";
import { text } from "../../elements/base/words.mjs";
import { oneLine } from "./strings.mjs";

/** @import { Client } from "../../client/rollseal.mjs" */
/** @import { SeatHistory, Table, User, World } from "./world.mjs" */

/** Leaves room in the name of a seat for a suffix. */
const MAX_NAME = 80;

/**
 * Every seat that a user has had at this table.
 * @param {World} world
 * @param {string} user
 */
export function seatsOf({ seats, history }, user) {
  return [seats[user] ?? [], history.former[user] ?? []].flat();
}

/**
 * Give a user's seat one more token, or make them a seat. Returns the seat's id.
 * @param {World} world
 * @param {Client} client A GM's.
 * @param {User} user
 * @param {string} hash
 */
export async function register(world, client, user, hash) {
  // Without a hash, the client would make a token of its own.
  const tokenHash = String(hash);
  const seat = (await client.seats()).find(({ id }) => id === world.seats[user.id]);
  if (seat?.role !== roleOf(user)) {
    if (seat) await retire(world, client, seat.id);
    return create(world, client, user, tokenHash);
  }
  // A new token would undo the revocation.
  if (seat.revoked) throw new Error(text("Trouble.revoked"));
  return (await client.invite(seat.id, { tokenHash })).seat.id;
}

/**
 * Revoke each seat that no longer fits its user's role, or whose invite a former GM has. Its users
 * get new seats as they ask.
 * @param {World} world
 * @param {Table} table
 * @param {Client} client A GM's.
 * @returns {Promise<boolean>} Whether this user's own seat was among them, and has been replaced.
 */
export async function followRoles(world, table, client) {
  /** @param {string} id A deleted user is no GM. */
  const roleNow = (id) => roleOf(world.users.find((user) => user.id === id));
  const roles = new Map((await client.seats()).map(({ id, role }) => [id, role]));
  const unfit = new Set();
  for (const [user, seat] of Object.entries(world.seats)) {
    if (roles.has(seat) && roles.get(seat) !== roleNow(user)) unfit.add(seat);
  }
  for (const [user, seats] of Object.entries(world.history.borrowed)) {
    for (const seat of seats) if (roleNow(user) !== "gm") unfit.add(seat);
  }

  const own = String(client.seat?.id);
  for (const seat of unfit) if (seat !== own) await retire(world, client, seat);
  if (!unfit.has(own)) return false;
  // This goes last, and needs its successor first, since it ends the connection.
  const token = newToken();
  await note(world, "former", world.user.id, own);
  await create(world, client, world.user, sha256(token));
  world.saveToken(table, token);
  await retire(world, client, own);
  return true;
}

/**
 * @param {World} world
 * @param {keyof SeatHistory} list
 * @param {string} user
 * @param {string} seat
 */
export function note(world, list, user, seat) {
  const { history } = world;
  history[list][user] = [...new Set(history[list][user]).add(seat)];
  return world.saveHistory(history);
}

/**
 * @param {World} world
 * @param {Client} client
 * @param {User} user
 * @param {string} tokenHash
 */
async function create(world, client, user, tokenHash) {
  const name = oneLine(user.name, MAX_NAME);
  const last = (await client.seats()).find(
    ({ id }) => id === world.history.former[user.id]?.at(-1),
  );
  // A GM may have invited someone to it again, on the table page.
  const isVacated = last?.revoked || last?.id === client.seat?.id;
  const options = { role: roleOf(user), tokenHash, succeeds: isVacated ? last?.id : undefined };
  const { seat } = await client.createSeat(name, options).catch((error) => {
    // The name is the host's, or that of a seat which may be someone else's. Or else another GM's
    // browser has found that already, and the same request as theirs gives the same seat.
    if (error.field !== "name" && error.field !== "token_hash") throw error;
    return client.createSeat(`${name} (${tokenHash.slice(0, 4)})`, options);
  });
  await world.saveSeats({ ...world.seats, [user.id]: seat.id });
  return seat.id;
}

/**
 * Revoke a seat before forgetting why, so that a try which is cut short is made again.
 * @param {World} world
 * @param {Client} client
 * @param {string} seat
 */
async function retire(world, client, seat) {
  await client.revokeSeat(seat).catch((error) => {
    // A seat that revokes itself may be cut off before the reply.
    if (seat !== client.seat?.id || error.code !== "unauthorized") throw error;
  });
  for (const user of Object.keys(world.seats)) {
    if (world.seats[user] === seat) await note(world, "former", user, seat);
  }
  const { history } = world;
  for (const [user, seats] of Object.entries(history.borrowed)) {
    history.borrowed[user] = seats.filter((each) => each !== seat);
  }
  await world.saveHistory(history);
  const others = Object.entries(world.seats).filter(([, each]) => each !== seat);
  await world.saveSeats(Object.fromEntries(others));
}

/**
 * @param {User | undefined} user
 * @returns {"gm" | "player"}
 */
function roleOf(user) {
  return user?.isGM ? "gm" : "player";
}
