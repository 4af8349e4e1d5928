/** A table of friends: the link, who sits where, and the host's say in that. */

/** @import { Party } from "./types.js" */
import { request } from "./connection.js";
import { button, byId, html, put } from "./dom.js";
import { select, showOptions } from "./options.js";
import { allegiance, portrait } from "./seats.js";
import { keepSeat, session, visit } from "./session.js";
import { Sheet, showView } from "./sheets.js";
import { toast } from "./speech.js";

const LONGEST_NAME = 16;
const name = html("input", {
  id: "name",
  placeholder: "Your name",
  "aria-label": "Your name",
  autocomplete: "nickname",
  maxlength: LONGEST_NAME,
  value: localStorage.getItem("name"),
});
/** @type {Sheet | null} */
let players = null;

/** @param {number} seat */
async function sit(seat) {
  if (!name.value.trim()) name.focus();
  keepSeat(await request("sit", { seat, name: name.value }));
  localStorage.setItem("name", name.value);
}

/**
 * @param {Party} party
 * @param {number} seat
 */
function place(party, seat) {
  const sitter = party.places[seat];
  const playing = party.playing;
  const state = sitter.away ? "away" : seat === party.seat ? "you" : "here";
  const choosing = session.isHost && !playing && !sitter.is_person;
  const note = sitter.is_person ? state : playing ? sitter.agent : "open seat";
  const words = [html("b", {}, sitter.name), html("small", { class: "note" }, note)];
  const labelled = (/** @type {string} */ verb) => ({
    id: `${verb.split(" ")[0].toLowerCase()}-${seat}`,
    "aria-label": `${verb} ${sitter.name}`,
  });
  const seatAgent = (/** @type {string} */ agent) => request("agent", { seat, agent });
  const handOver = playing ? "Let a bot play" : "Free the seat";
  return html(
    "div",
    { class: "row" },
    portrait(seat, sitter),
    html("span", { class: "grow" }, ...words),
    choosing && select(party.agents, sitter.agent, seatAgent, labelled("Level of")),
    !playing && !sitter.is_person && button("Sit", () => sit(seat), labelled("Sit in place of")),
    session.isHost &&
      sitter.away &&
      button(handOver, () => request("vacate", { seat }), labelled(`${handOver}:`)),
  );
}

/** @param {Party} party */
function partnerships(party) {
  return [0, 1].map((side) => {
    const kind = `partnership ${allegiance(side, party.seat ?? 0)}`;
    const attributes = { class: kind, role: "group", "aria-label": "Partners" };
    return html("div", attributes, place(party, side), place(party, side + 2));
  });
}

/** @param {Party} party */
function showInvitation(party) {
  const link = html("input", { readonly: true, value: party.link, "aria-label": "The link" });
  const copy = async () => {
    link.select();
    // The clipboard is closed to a page that came over plain HTTP, as on a home network.
    if (isSecureContext) await navigator.clipboard.writeText(party.link);
    else document.execCommand("copy");
    toast("The link is copied.");
  };
  const local =
    "Only this computer can open the link. For friends, start with: spades web --host 0.0.0.0";
  new Sheet("Invite friends", [
    html("div", { class: "row" }, link, button("Copy", copy, { class: "primary" })),
    party.reachable
      ? html("img", { class: "code", src: party.code, alt: "The link as a QR code" })
      : html("p", { class: "alarm" }, local),
  ]);
}

async function closeTable() {
  const words = html("p", {}, "Its link will stop working. The record of each match is kept.");
  const actions = [
    { label: "Close the table", key: "y" },
    { label: "Keep it", key: "Enter" },
  ];
  if ((await new Sheet("Close this table?", [words], actions).closed) !== "y") return;
  await request("close");
  visit("");
}

/** @param {Party} party */
function hostsControls(party) {
  const hide = html("input", { id: "hide", type: "checkbox", checked: party.hidden });
  hide.addEventListener("change", () => request("hide", { hidden: hide.checked }));
  const open = !party.playing;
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

/** @param {Party} party */
export function showSeating(party) {
  const open = !party.playing;
  const focused = document.activeElement?.id;
  const seated = party.seat !== null;
  const waiting = seated ? "The host will start the match." : "Type your name, and take a seat.";
  const guidance = open ? waiting : "This match has begun.";
  const start = button("Start", () => request("begin"), { id: "start", class: "primary grow" });
  put(
    byId("room"),
    html(
      "header",
      {},
      html("h1", {}, "Take a seat"),
      html(
        "p",
        { class: "note" },
        `Rules: ${party.rules.replaceAll(",", ", ")}.`,
        !session.isHost && ` ${guidance}`,
      ),
      open && name,
      session.isHost && button("Invite friends", () => showInvitation(party), { id: "invite" }),
    ),
    html("div", { class: "places" }, ...partnerships(party)),
    html(
      "div",
      {},
      ...(session.isHost ? hostsControls(party) : []),
      session.isHost && open && start,
      !open && seated && button("Back to the table", () => showView("table"), { class: "primary" }),
    ),
  );
  showView("room");
  if (focused) document.getElementById(focused)?.focus();
}

export function showPlayers() {
  if (session.party) players = new Sheet("Players", partnerships(session.party));
}

/** @param {Party} party */
export function updateParty(party) {
  session.party = party;
  if (players?.dialog.open) put(players.body, ...partnerships(party));
  if (byId("table").hidden || party.seat === null) showSeating(party);
}
