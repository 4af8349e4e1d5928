/** The WebSocket: requests with their replies, news from the server, and reconnecting. */

/** @import { Progress } from "./types.js" */
import { credentials } from "./session.js";

const LONGEST_WAIT = 4000;
/** The server speaks at least every 3 seconds, and a sleeping phone's socket may never close. */
const LONGEST_SILENCE = 8000;
const NOT_SENT = "That was not done, because the table cannot be reached.";
const NOT_ANSWERED = "The connection was lost, so that may not have been done.";

/** A request that the server refused, or that the connection lost. Its message is for the player. */
export class Refusal extends Error {}

/** @typedef {{resolve: (result: any) => void, reject: (error: Error) => void, progress?: (progress: Progress) => void}} Waiter */

/** @type {Map<number, Waiter>} */
const waiters = new Map();
/** @type {Record<string, (news: any) => void>} */
let listeners = {};
/** @type {WebSocket} */
let socket;
let lastId = 0;
let wait = 250;
let silenceTimer = 0;
/** Why the last attempt to connect failed, if the server could say. */
let lastCause = "";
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
  socket.onmessage = (message) => {
    expectMessage();
    receive(JSON.parse(message.data));
  };
  socket.onclose = reconnect;
  expectMessage();
}

function expectMessage() {
  clearTimeout(silenceTimer);
  silenceTimer = setTimeout(reconnect, LONGEST_SILENCE);
}

function reconnect() {
  clearTimeout(silenceTimer);
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close();
  for (const waiter of waiters.values()) waiter.reject(new Refusal(NOT_ANSWERED));
  waiters.clear();
  if (refused) return;
  listeners.dropped({});
  findCause();
  setTimeout(() => connect(listeners), wait);
  wait = Math.min(wait * 2, LONGEST_WAIT);
}

/** A browser hides why a WebSocket failed, so ask the same address over plain HTTP. */
async function findCause() {
  const asking = { method: "POST", signal: AbortSignal.timeout(LONGEST_WAIT) };
  const response = await fetch("socket", asking).catch(() => null);
  const cause = response && [403, 426].includes(response.status) ? await response.text() : "";
  if (socket.readyState === WebSocket.OPEN) return;
  // A server that has just come back gives the same answer, but only once.
  if (cause && cause === lastCause) listeners.blocked({ text: cause });
  lastCause = cause;
}

/** @param {Record<string, any>} message */
function receive(message) {
  stateId = message.state_id ?? stateId;
  if (message.news === "heartbeat") return;
  if (message.news) {
    wait = 250;
    lastCause = "";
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
    if (socket.readyState !== WebSocket.OPEN) return reject(new Refusal(NOT_SENT));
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
