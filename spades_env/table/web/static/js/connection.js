/** The WebSocket: requests with their replies, news from the server, and reconnecting. */

/** @import { Progress } from "./types.js" */
import { credentials } from "./session.js";

const LONGEST_WAIT = 4000;

/** The server's answer to a request that it will not do. */
export class Refusal extends Error {}
/** The connection ended before the answer came. */
export class Dropped extends Error {}

/** @typedef {{resolve: (result: any) => void, reject: (error: Error) => void, progress?: (progress: Progress) => void}} Waiter */

/** @type {Map<number, Waiter>} */
const waiters = new Map();
/** @type {Record<string, (news: any) => void>} */
let listeners = {};
/** @type {WebSocket} */
let socket;
let lastId = 0;
let wait = 250;
let refused = false;
/** Each change quotes this, so the server can refuse a move sent twice or from a stale tab. */
let stateId = "";

/** @param {Record<string, (news: any) => void>} byKind */
export function connect(byKind) {
  listeners = byKind;
  const url = new URL("socket", location.href);
  url.protocol = url.protocol.replace("http", "ws");
  socket = new WebSocket(url);
  socket.onopen = () =>
    socket.send(JSON.stringify({ id: ++lastId, do: "hello", ...credentials() }));
  socket.onmessage = (message) => receive(JSON.parse(message.data));
  socket.onclose = () => {
    for (const waiter of waiters.values()) waiter.reject(new Dropped());
    waiters.clear();
    if (refused) return;
    listeners.dropped({});
    setTimeout(() => connect(byKind), wait);
    wait = Math.min(wait * 2, LONGEST_WAIT);
  };
}

/** @param {Record<string, any>} message */
function receive(message) {
  stateId = message.state_id ?? stateId;
  if (message.news) {
    wait = 250;
    refused ||= message.news === "refused";
    listeners[message.news](message);
    return;
  }
  const waiter = waiters.get(message.re);
  if (message.progress) return waiter?.progress?.(message.progress);
  waiters.delete(message.re);
  if (message.error) waiter?.reject(new Refusal(message.error));
  else waiter?.resolve(message.result);
}

/**
 * @param {string} command
 * @param {Record<string, unknown>} fields
 * @param {(progress: Progress) => void} [progress]
 * @returns {Promise<any>}
 */
export function request(command, fields = {}, progress = undefined) {
  return new Promise((resolve, reject) => {
    if (socket.readyState !== WebSocket.OPEN) return reject(new Dropped());
    waiters.set(++lastId, { resolve, reject, progress });
    socket.send(JSON.stringify({ id: lastId, do: command, ...fields }));
  });
}

/**
 * A request that changes the match.
 * @param {string} command
 * @param {Record<string, unknown>} fields
 */
export function change(command, fields = {}) {
  return request(command, { ...fields, state_id: stateId });
}
