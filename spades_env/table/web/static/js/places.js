/** The four places at a table of friends, and what can be done about each. */

/** @import { Friends, Place } from "./types.js" */
import { request } from "./connection.js";
import { confirmed, Dialog } from "./dialogs.js";
import { button, html } from "./dom.js";
import { nameInput } from "./fields.js";
import { select } from "./options.js";
import { portrait, teamClass } from "./seats.js";
import { session, visit } from "./session.js";

export const name = nameInput(localStorage.getItem("name") ?? "");
name.id = "name";

/** @param {number} seat */
async function sit(seat) {
  if (!name.value.trim()) name.focus();
  await request("sit", { seat, name: name.value });
  localStorage.setItem("name", name.value);
}

/** A player goes on to their first page. A private table's guest has none, and stays to watch. */
export async function leave() {
  const words = "A bot takes your seat, and you cannot have it back in this match.";
  if (session.friends?.playing && !(await confirmed("Leave the table?", words, "Leave"))) return;
  await request("leave");
  if (session.isPlayer) visit("");
}

/**
 * What the owner can do about somebody else.
 * @param {Place} person
 * @param {number} seat
 */
function showOwnersChoices(person, seat) {
  const vacate = () => request("vacate", { seat }).then(() => dialog.element.close());
  const remove = async () => {
    const words = "They lose their seat, and cannot open this table again in that browser.";
    if (!(await confirmed(`Remove ${person.name}?`, words, "Remove"))) return;
    await request("remove", { seat });
    dialog.element.close();
  };
  const label = session.friends?.playing ? "Let a bot play until they are back" : "Free the seat";
  const dialog = new Dialog(person.name, [
    !(session.friends?.playing && person.is_replaced) && button(label, vacate),
    button("Remove from the table", remove),
  ]);
  dialog.body.classList.add("stack");
}

/**
 * @param {Friends} friends
 * @param {number} seat
 */
function stateWords({ places, playing, seat: own, own_request }, seat) {
  const { is_person, level, away, is_replaced, is_ready } = places[seat];
  if (!is_person) return playing ? level : "open seat";
  if (own_request?.seat === seat) return `tell the owner ${own_request.code}`;
  const where = seat === own ? "you" : away ? "away" : "here";
  if (is_replaced) return `${where}, ${playing ? "a bot plays" : "not playing"}`;
  return is_ready ? `${where}, ready` : where;
}

/**
 * @param {Friends} friends
 * @param {number} seat
 */
function controls(friends, seat) {
  const occupant = friends.places[seat];
  const labelled = (/** @type {string} */ id, /** @type {string} */ words) => ({
    id: `${id}-${seat}`,
    "aria-label": `${words} ${occupant.name}`,
  });
  if (!occupant.is_person) {
    if (friends.playing) return [];
    const seatAgent = (/** @type {string} */ agent) => request("choose_agent", { seat, agent });
    return [
      session.isOwner &&
        select(friends.agents, occupant.agent, seatAgent, labelled("level", "Level of")),
      button("Sit", () => sit(seat), labelled("sit", "Sit in place of")),
    ];
  }
  if (seat === friends.seat) {
    const [label, command] = friends.absence ? ["Sit down", "come_back"] : ["Stand up", "stand_up"];
    return [button(label, () => request(command), { id: "stand" })];
  }
  const ask = () => request("ask_for_seat", { seat });
  return [
    occupant.may_be_own && button("That's me", ask, labelled("claim", "That's me:")),
    session.isOwner &&
      button("…", () => showOwnersChoices(occupant, seat), labelled("more", "More for")),
  ];
}

/** @param {Friends} friends */
export function partnerships(friends) {
  const row = (/** @type {number} */ seat) => {
    const occupant = friends.places[seat];
    const words = [
      html("b", {}, occupant.name),
      html("small", { class: "note" }, stateWords(friends, seat)),
    ];
    const described = html("span", { class: "grow" }, ...words);
    return html(
      "div",
      { class: "row" },
      portrait(seat, occupant),
      described,
      ...controls(friends, seat),
    );
  };
  return [0, 1].map((side) => {
    const kind = `partnership ${teamClass(side, friends.seat ?? 0)}`;
    return html(
      "div",
      { class: kind, role: "group", "aria-label": "Partners" },
      row(side),
      row(side + 2),
    );
  });
}
