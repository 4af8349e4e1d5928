/** Who this page is, and what its browser remembers between visits. */

/** @import { Friends, Pacing, TableEvent } from "./types.js" */

// Tokens travel in the fragment, which a browser sends to no server and to no proxy's log.
const fragment = new URLSearchParams(location.hash.slice(1));
const hostLink = fragment.get("host");
const playerLink = fragment.get("player");
/** It stays in the address and is never stored, because it lasts for one run of the server. */
const recordLink = fragment.get("record");

export const session = {
  table: fragment.get("table") ?? "",
  /** Whether this page is the server's host's. */
  isHost: false,
  /** Whether the server knows it as a player, with a menu and options. A private table's guest is none. */
  isPlayer: false,
  /** Whether this table is that player's own. */
  isOwner: false,
  /** @type {Friends | null} */
  friends: null,
  /** @type {Pacing} set by the server's welcome, before any event */
  pacing: { seconds_a_move: {}, trick_pause: 0 },
  /** @type {Record<string, string>} the options that only change this page */
  display: {},
};

export function credentials() {
  return {
    host: playerLink === null ? (recordLink ?? hostLink ?? localStorage.getItem("host") ?? "") : "",
    player: playerLink ?? ownToken("player"),
    is_from_link: playerLink !== null,
    table: session.table,
    seat: session.table && ownToken(`seat ${session.table}`),
    match: sessionStorage.getItem("match") ?? "",
  };
}

/**
 * Call it once the server has let the page in, so that a bad link cannot replace a good token.
 * @returns {string} what to tell the player about their link, if anything
 */
export function keepLinkTokens() {
  const isReplaced =
    session.isPlayer && !session.isHost && hostLink === null && playerLink === null;
  if (isReplaced) localStorage.removeItem("host");
  if (!/host=|player=/.test(location.hash)) return "";
  history.replaceState(null, "", location.pathname);
  if (playerLink === null) {
    if (!session.isHost) return "That is not the host's link, so you are here as a visitor.";
    localStorage.setItem("host", hostLink ?? "");
    return "";
  }
  if (privateLink() !== `${pageAddress()}#player=${playerLink}` && localStorage.getItem("played")) {
    localStorage.setItem("earlier link", privateLink());
  }
  localStorage.removeItem("host");
  localStorage.setItem("player", playerLink);
  return "This device now plays as the player in that link.";
}

const pageAddress = () => location.origin + location.pathname;

/** The link that opens this browser's player on another device. */
export function privateLink() {
  const host = localStorage.getItem("host");
  return `${pageAddress()}#${host ? `host=${host}` : `player=${ownToken("player")}`}`;
}

/** The link of the player that this browser had until another's link was opened in it. */
export function earlierLink() {
  return localStorage.getItem("earlier link");
}

/** After the player has been deleted. An earlier player of this browser is somebody else. */
export function forgetPlayer() {
  const earlier = earlierLink();
  localStorage.clear();
  sessionStorage.clear();
  if (earlier) localStorage.setItem("earlier link", earlier);
}

/** So that a refresh of this tab comes back to it. @param {string} id */
export function keepMatch(id) {
  sessionStorage.setItem("match", id);
  localStorage.setItem("played", "yes");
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

/** A secret that this browser makes up once, and that all its windows share. @param {string} key */
function ownToken(key) {
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  const token =
    localStorage.getItem(key) ?? bytes.map((n) => n.toString(16).padStart(2, "0")).join("");
  localStorage.setItem(key, token);
  return token;
}

/**
 * A player's are stored by the server. A guest's stay in the browser.
 * @param {Record<string, string>} display
 */
export function setDisplay(display) {
  Object.assign(session.display, display);
  if (!session.isPlayer) localStorage.setItem("display", JSON.stringify(session.display));
  document.body.classList.toggle("four-colour", session.display.cards === "four-colour");
}

/** @returns {Record<string, string>} */
export function guestDisplay() {
  return JSON.parse(localStorage.getItem("display") ?? "{}");
}

/** @param {string} table a table of friends, or nothing for the player's own */
export function visit(table) {
  location.hash = table && `table=${table}`;
}

/** Whether the address now names another table than this page's, or brings a new token. */
export function isLinkChanged() {
  const now = new URLSearchParams(location.hash.slice(1));
  if (now.get("record") !== recordLink) return true;
  return (now.get("table") ?? "") !== session.table || now.has("host") || now.has("player");
}

addEventListener("hashchange", () => isLinkChanged() && location.reload());
