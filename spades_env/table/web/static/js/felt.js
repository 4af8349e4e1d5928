/** The four seats, and the trick between them. */

/** @import { Scene, Seat } from "./types.js" */
import { picture, spoken } from "./cards.js";
import { byId, html, put } from "./dom.js";
import { flyIn, sweep } from "./motion.js";
import { compass, portrait, teamClass } from "./seats.js";
import { session } from "./session.js";

const seats = byId("seats");
const trick = byId("trick");

/**
 * The tricks that a player has won, face down, with an empty place for each that is still owed.
 * @param {Seat} seat
 */
function pile({ bid, tricks }) {
  const places = Array.from({ length: Math.max(bid ?? 0, tricks) }, (_, place) => {
    const isSpare = bid !== null && place >= bid;
    return html("i", { class: place >= tricks ? "owed" : isSpare ? "won spare" : "won" });
  });
  return html("span", { class: "pile", "aria-hidden": "true" }, ...places);
}

/**
 * @param {Scene} scene
 * @param {number} seat
 */
function namePlate(scene, seat) {
  const occupant = scene.seats[seat];
  const place = session.friends?.places[seat];
  const away = occupant.is_person && place?.away;
  const moving = scene.turn === seat && scene.taker === null;
  const kinds = [compass(seat, scene.seat), teamClass(seat, scene.seat)];
  const dealer = { class: "dealer", role: "img", "aria-label": "dealer", title: "Dealer" };
  const note = away
    ? "away"
    : place?.is_replaced && !occupant.is_person
      ? `for ${place.name}`
      : occupant.agent;
  const backs = Array.from({ length: occupant.held }, () => html("i", { class: "card back" }));
  return html(
    "div",
    { class: ["seat", ...kinds, moving ? "turn" : "", away ? "away" : ""].join(" ") },
    portrait(seat, occupant),
    html(
      "span",
      { class: "words" },
      html("b", {}, occupant.name, scene.dealer === seat && html("span", dealer, "D")),
      note && html("small", {}, note),
      html(
        "span",
        { class: `standing ${occupant.bid === null ? "waiting" : ""}` },
        occupant.standing,
      ),
      pile(occupant),
    ),
    html("span", { class: "backs" }, ...backs),
  );
}

/** @param {Scene} scene */
export function drawSeats(scene) {
  const broken = scene.spades_broken;
  put(
    seats,
    ...scene.seats.map((_, seat) => namePlate(scene, seat)),
    html(
      "p",
      { class: `corner left ${broken ? "lit" : ""}` },
      `Spades ${broken ? "" : "not "}broken`,
    ),
    scene.saved
      ? html("p", { class: "corner right title" }, scene.is_watched ? "Watching" : scene.title)
      : html("p", { class: "corner right alarm" }, "Not saved"),
  );
}

/**
 * @param {Scene} scene
 * @param {number} seat
 */
function whereIs(scene, seat) {
  const namePlate = seats.children[seat];
  const face = seat === scene.seat ? namePlate : (namePlate.firstElementChild ?? namePlate);
  return face.getBoundingClientRect();
}

/**
 * Cards that are already down stay as they are, so that one in flight can land.
 * @param {Scene} scene
 * @param {DOMRect} [held] where the viewer's newest card was in the hand
 */
export function drawTrick(scene, held) {
  const down = new Map([...trick.children].map((card) => [card.getAttribute("data-card"), card]));
  for (const { seat, card } of scene.trick) {
    const element = down.get(card) ?? picture(card);
    element.className = `card ${compass(seat, scene.seat)} ${seat === scene.taker ? "taker" : ""}`;
    if (down.delete(card)) continue;
    element.setAttribute("data-card", card);
    element.setAttribute("aria-label", `${scene.seats[seat].name}: ${spoken(card)}`);
    trick.append(element);
    flyIn(element, (seat === scene.seat && held) || whereIs(scene, seat));
  }
  for (const card of down.values()) card.remove();
}

/**
 * @param {Scene} scene with a finished trick
 * @param {number} duration
 */
export async function gatherTrick(scene, duration) {
  const cards = [...trick.children];
  const taker = seats.children[scene.taker ?? scene.seat];
  await sweep(cards, (taker.querySelector(".pile") ?? taker).getBoundingClientRect(), duration);
  for (const card of cards) card.remove();
}
