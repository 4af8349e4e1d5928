/** The four places at a table of friends, and what can be done about each. */

/** @import { Friends, Place } from "./types.js" */
import { request } from "./connection.js";
import { confirmed, Dialog } from "./dialogs.js";
import { button, html } from "./dom.js";
import { nameInput } from "./fields.js";
import { select } from "./options.js";
import { portrait, teamClass } from "./seats.js";
import { session, visit } from "./session.js";

export const nameField = nameInput(localStorage.getItem("name") ?? "");
nameField.id = "name";
nameField.addEventListener("change", () => {
  const seat = session.friends?.seat ?? null;
  if (seat !== null) return sit(seat); // the same seat, under the new name
});

/** @param {number} seat */
async function sit(seat) {
  if (!nameField.value.trim()) nameField.focus();
  await request("sit", { seat, name: nameField.value });
  localStorage.setItem("name", nameField.value);
}

/** A player goes on to their first page. A private table's guest has none, and stays to watch. */
export async function leave() {
  const words = "A bot takes your seat, and you cannot have it back in this match.";
  if (session.friends?.playing && !(await confirmed("Leave the table?", words, "Leave"))) return;
  await request("give_up_seat");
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
    const words =
      "They lose their seat, and cannot open this table again until you allow it, under Settings.";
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
 * @param {Place} person
 * @param {number} seat
 */
async function askForSeat({ name }, seat) {
  // Anybody else waits for the owner's answer.
  const words = `This device would take that seat, and see its cards. Everybody is told.`;
  if (session.isOwner && !(await confirmed(`Are you ${name}?`, words, "Yes, I am"))) return;
  await request("ask_for_seat", { seat });
}

/**
 * @param {Friends} friends
 * @param {number} seat
 * @param {string} prefix for the ids of its controls
 */
function controls(friends, seat, prefix) {
  const occupant = friends.places[seat];
  const labelled = (/** @type {string} */ id, /** @type {string} */ words) => ({
    id: `${prefix}${id}-${seat}`,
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
    return [button(label, () => request(command), { id: `${prefix}stand` })];
  }
  const ask = () => askForSeat(occupant, seat);
  const mayReplace =
    friends.playing && friends.seat !== null && occupant.away && !occupant.is_replaced;
  const replace = () => request("vacate", { seat });
  return [
    occupant.may_be_own && button("That's me", ask, labelled("claim", "That's me:")),
    mayReplace && button("Let a bot play", replace, labelled("vacate", "Let a bot play for")),
    session.isOwner &&
      button("…", () => showOwnersChoices(occupant, seat), labelled("more", "More for")),
  ];
}

/**
 * @param {Friends} friends
 * @param {string} prefix for the ids of its controls, since a sheet may show them too
 */
export function partnerships(friends, prefix = "") {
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
      ...controls(friends, seat, prefix),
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
