/** Who this page is, and what its browser remembers between visits. */

/** @import { Friends, Pacing, TableEvent } from "./types.js" */

// Tokens travel in the fragment, which a browser sends to no server and to no proxy's log.
const fragment = new URLSearchParams(location.hash.slice(1));
const linkToken = fragment.get("host");

export const session = {
  table: fragment.get("table") ?? "",
  isHost: false,
  /** @type {Friends | null} */
  friends: null,
  /** @type {Pacing} set by the server's welcome, before any event */
  pacing: { seconds_a_move: {}, trick_pause: 0 },
  /** @type {Record<string, string>} the options that only change this page */
  display: {},
};

export function credentials() {
  const host = linkToken ?? localStorage.getItem("host") ?? "";
  const seat = session.table && seatToken();
  return { host, table: session.table, seat, match: sessionStorage.getItem("match") ?? "" };
}

/** Call it once the server has accepted the token, so that a bad link cannot replace a good one. */
export function keepHostToken() {
  if (!linkToken) return;
  localStorage.setItem("host", linkToken);
  history.replaceState(null, "", location.pathname);
}

/** So that a refresh of this tab comes back to it. @param {string} id */
export function keepMatch(id) {
  sessionStorage.setItem("match", id);
}

/**
 * The server deals the next hand at once, so only this tab knows that a result is still unread.
 * @param {TableEvent | null} event
 */
export function keepResult(event) {
  sessionStorage.setItem("result", JSON.stringify(event));
}

/** @returns {TableEvent | null} */
export function unreadResult() {
  return JSON.parse(sessionStorage.getItem("result") ?? "null");
}

/** @param {boolean} isAtMenu */
export function keepPlace(isAtMenu) {
  sessionStorage.setItem("at menu", String(isAtMenu));
}

export function wasAtMenu() {
  return sessionStorage.getItem("at menu") === "true";
}

/** This browser's secret at this table of friends. All its windows are one player. */
function seatToken() {
  const key = `seat ${session.table}`;
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  const token =
    localStorage.getItem(key) ?? bytes.map((n) => n.toString(16).padStart(2, "0")).join("");
  localStorage.setItem(key, token);
  return token;
}

/**
 * The host's are stored by the server. A guest's stay in the browser.
 * @param {Record<string, string>} display
 */
export function setDisplay(display) {
  Object.assign(session.display, display);
  if (!session.isHost) localStorage.setItem("display", JSON.stringify(session.display));
  document.body.classList.toggle("four-colour", session.display.cards === "four-colour");
}

/** @returns {Record<string, string>} */
export function guestDisplay() {
  return JSON.parse(localStorage.getItem("display") ?? "{}");
}

/** @param {string} table a table of friends, or nothing for the host's own */
export function visit(table) {
  location.hash = table && `table=${table}`;
}

/** Whether the address now names another table than this page's, or brings a new token. */
export function isLinkChanged() {
  const now = new URLSearchParams(location.hash.slice(1));
  return (now.get("table") ?? "") !== session.table || now.has("host");
}

addEventListener("hashchange", () => isLinkChanged() && location.reload());
