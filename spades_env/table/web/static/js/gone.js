/** The cards that have been played: this hand's by suit, and the last trick. */

/** @import { Scene, Trick } from "./types.js" */
import { chip, picture } from "./cards.js";
import { CLOSE, Dialog } from "./dialogs.js";
import { byId, html, put } from "./dom.js";
import { session } from "./session.js";

const SUITS = ["Spades", "Hearts", "Clubs", "Diamonds"]; // in the order of a scene's `gone`

/** @param {Scene} scene */
function goneList({ gone }) {
  const rows = gone.flatMap((cards, place) => [
    html("dt", {}, SUITS[place]),
    html("dd", {}, ...(cards.length ? cards.map(chip) : ["None"])),
  ]);
  return html("dl", { class: "gone" }, ...rows);
}

/** Beside the table, where a screen has room for it. @param {Scene} scene */
export function drawGone(scene) {
  const isWanted = session.display.gone === "on";
  put(byId("gone"), ...(isWanted ? [html("h2", {}, "Cards gone"), goneList(scene)] : []));
}

/** @param {Scene} scene */
export function showGone(scene) {
  return new Dialog("Cards gone", [goneList(scene)], CLOSE).closed;
}

/**
 * @param {Trick} trick
 * @param {Scene} scene
 */
export function showLastTrick(trick, scene) {
  const plays = trick.plays.map(({ seat, card }) =>
    html(
      "figure",
      { class: seat === trick.taker && "taker" },
      picture(card),
      html("figcaption", {}, scene.seats[seat].name),
    ),
  );
  const taker = html("p", {}, `${scene.seats[trick.taker].name} took it.`);
  const isEarlier = trick.hand_number !== scene.hand_number;
  const title = isEarlier ? "Last trick of the hand before" : "Last trick";
  return new Dialog(title, [html("div", { class: "plays" }, ...plays), taker], CLOSE).closed;
}
