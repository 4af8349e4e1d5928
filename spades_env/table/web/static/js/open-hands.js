/** One moment of a hand under review, with every card face up. */

/** @import { Frame } from "./types.js" */
import { chip, picture } from "./cards.js";
import { html } from "./dom.js";
import { compass, teamClass } from "./seats.js";

/**
 * @param {Frame} frame
 * @param {string[]} names
 */
export function drawOpenHands({ scene, hands, seat: mover, action }, names) {
  // A frame is the table just before its move. A card that is played is shown where it went.
  const played = scene.phase === "playing" && hands.flat().find((held) => held.action === action);
  const trick = played ? [...scene.trick, { seat: mover, card: played.card }] : scene.trick;
  const holdings = hands.map((cards, seat) => {
    const suits = [...new Set(cards.map((held) => held.suit))].map((suit) => {
      const chips = cards
        .filter((held) => held.suit === suit && held !== played)
        .map((held) => {
          const element = chip(held.card);
          element.classList.toggle("chosen", held.action === action);
          return element;
        });
      return html("span", {}, ...chips);
    });
    const isBidding = seat === mover && scene.phase === "bidding";
    const standing = isBidding ? "bidding" : scene.seats[seat].standing;
    const kinds = [
      compass(seat, scene.seat),
      teamClass(seat, scene.seat),
      seat === mover ? "turn" : "",
    ];
    return html(
      "div",
      { class: `holding ${kinds.join(" ")}` },
      html("span", { class: "who" }, html("b", {}, names[seat]), html("span", {}, standing)),
      html("span", { class: "suits" }, ...suits),
    );
  });
  const plays = trick.map(({ seat, card }) => {
    const element = picture(card);
    element.classList.add(compass(seat, scene.seat));
    element.classList.toggle("chosen", seat === mover);
    return element;
  });
  return [...holdings, html("div", { class: "middle" }, ...plays)];
}
