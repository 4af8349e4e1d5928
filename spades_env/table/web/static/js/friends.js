/** A table of friends: the link, who sits where, and the host's controls. */

import { toast } from "./announce.js";
/** @import { Friends } from "./types.js" */
import { request } from "./connection.js";
import { confirmed, Dialog, showView } from "./dialogs.js";
import { button, byId, html, put } from "./dom.js";
import { select, showOptions } from "./options.js";
import { portrait, teamClass } from "./seats.js";
import { session, visit } from "./session.js";

const LONGEST_NAME = 16;
const name = html("input", {
  id: "name",
  placeholder: "Your name",
  "aria-label": "Your name",
  autocomplete: "nickname",
  maxlength: LONGEST_NAME,
  value: localStorage.getItem("name"),
});
/** @type {Dialog | null} */
let players = null;

/** @param {number} seat */
async function sit(seat) {
  if (!name.value.trim()) name.focus();
  await request("sit", { seat, name: name.value });
  localStorage.setItem("name", name.value);
}

/**
 * @param {Friends} friends
 * @param {number} seat
 */
function place(friends, seat) {
  const occupant = friends.places[seat];
  const playing = friends.playing;
  const state = occupant.away ? "away" : seat === friends.seat ? "you" : "here";
  const choosing = session.isHost && !playing && !occupant.is_person;
  const note = occupant.is_person ? state : playing ? occupant.level : "open seat";
  const words = [html("b", {}, occupant.name), html("small", { class: "note" }, note)];
  const labelled = (/** @type {string} */ verb) => ({
    id: `${verb.split(" ")[0].toLowerCase()}-${seat}`,
    "aria-label": `${verb} ${occupant.name}`,
  });
  const seatAgent = (/** @type {string} */ agent) => request("choose_agent", { seat, agent });
  const handOver = playing ? "Let a bot play" : "Free the seat";
  return html(
    "div",
    { class: "row" },
    portrait(seat, occupant),
    html("span", { class: "grow" }, ...words),
    choosing && select(friends.agents, occupant.agent, seatAgent, labelled("Level of")),
    !playing && !occupant.is_person && button("Sit", () => sit(seat), labelled("Sit in place of")),
    session.isHost &&
      occupant.away &&
      button(handOver, () => request("vacate", { seat }), labelled(`${handOver}:`)),
  );
}

/** @param {Friends} friends */
function partnerships(friends) {
  return [0, 1].map((side) => {
    const kind = `partnership ${teamClass(side, friends.seat ?? 0)}`;
    const attributes = { class: kind, role: "group", "aria-label": "Partners" };
    return html("div", attributes, place(friends, side), place(friends, side + 2));
  });
}

/** @param {Friends} friends */
function showInvitation(friends) {
  const link = html("input", { readonly: true, value: friends.link, "aria-label": "The link" });
  const copy = async () => {
    link.select();
    // The clipboard is closed to a page that came over plain HTTP, as on a home network.
    if (isSecureContext) await navigator.clipboard.writeText(friends.link);
    else document.execCommand("copy");
    toast("The link is copied.");
  };
  const local =
    "Only this computer can open the link. For friends, start with: spades web --host 0.0.0.0";
  new Dialog("Invite friends", [
    html("div", { class: "row" }, link, button("Copy", copy, { class: "primary" })),
    friends.reachable
      ? html("img", { class: "code", src: friends.code, alt: "The link as a QR code" })
      : html("p", { class: "alarm" }, local),
  ]);
}

async function closeTable() {
  const words = "Its link will stop working. The record of each match is kept.";
  if (!(await confirmed("Close this table?", words, "Close the table"))) return;
  await request("close_table");
  visit("");
}

/** @param {Friends} friends */
function hostControls(friends) {
  const hide = html("input", { id: "hide", type: "checkbox", checked: friends.hidden });
  hide.addEventListener("change", () => {
    const hidden = hide.checked;
    hide.checked = friends.hidden; // the page is drawn again when the server has changed it
    return request("hide", { hidden });
  });
  const open = !friends.playing;
  return [
    open && html("label", { class: "row note" }, hide, "Hide which agent sits where"),
    html(
      "div",
      { class: "row" },
      button("Menu", () => visit(""), { class: "grow" }),
      open && button("Rules", showOptions, { id: "rules", class: "grow" }),
      button("Close", closeTable, { class: "grow" }),
    ),
  ];
}

/** @param {Friends} friends */
export function showSeating(friends) {
  const open = !friends.playing;
  const focused = document.activeElement?.id;
  const seated = friends.seat !== null;
  const waiting = seated ? "The host will start the match." : "Type your name, and take a seat.";
  const guidance = open ? waiting : "This match has begun.";
  const start = button("Start", () => request("begin"), { id: "start", class: "primary grow" });
  put(
    byId("room"),
    html(
      "header",
      {},
      html("h1", {}, "Take a seat"),
      html("p", { class: "note" }, `Rules: ${friends.rules}.`, !session.isHost && ` ${guidance}`),
      open && name,
      session.isHost && button("Invite friends", () => showInvitation(friends), { id: "invite" }),
    ),
    html("div", { class: "places" }, ...partnerships(friends)),
    html(
      "div",
      {},
      ...(session.isHost ? hostControls(friends) : []),
      session.isHost && open && start,
      !open && seated && button("Back to the table", () => showView("table"), { class: "primary" }),
    ),
  );
  showView("room");
  if (focused) document.getElementById(focused)?.focus();
}

export function showPlayers() {
  if (session.friends) players = new Dialog("Players", partnerships(session.friends));
}

/** @param {Friends} friends */
export function updateFriends(friends) {
  session.friends = friends;
  if (players?.element.open) put(players.body, ...partnerships(friends));
  if (byId("table").hidden || friends.seat === null) showSeating(friends);
}
