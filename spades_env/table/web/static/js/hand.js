/** Your cards: their order, and their places in one row or two. */

/** @import { HeldCard, Scene } from "./types.js" */
import { face, spoken } from "./cards.js";
import { byId, html } from "./dom.js";
import { dealOut } from "./motion.js";
import { session } from "./session.js";

const ONE_ROW = 7; // cards that fit an upright phone
const SPADES = 3;
const SUIT_ORDER = [SPADES, 2, 0, 1]; // the colours alternate
const hand = byId("hand");

/**
 * In the order that the option `sort` asks for. Within a suit, actions do not always rise with
 * rank, since a deuce can be a high trump, so the server's order of each suit is used.
 * @param {HeldCard[]} cards as the server sends them: each suit's highest first
 */
export function sorted(cards) {
  const [spades, first] = session.display.sort.split("-");
  return (spades === "left" ? SUIT_ORDER : SUIT_ORDER.toReversed()).flatMap((suit) => {
    const ofSuit = cards.filter((held) => held.suit === suit);
    return first === "high" ? ofSuit : ofSuit.toReversed();
  });
}

/**
 * Where a hand breaks into two rows: between suits, if both rows then fit.
 * @param {(HeldCard | null)[]} cards
 */
function rowBreak(cards) {
  if (cards.length <= ONE_ROW) return 0;
  const middle = Math.floor(cards.length / 2);
  const places = [0, 1, -1, 2, -2].map((shift) => middle + shift);
  const fits = (/** @type {number} */ place) => Math.max(place, cards.length - place) <= ONE_ROW;
  return places.find((at) => fits(at) && cards[at]?.suit !== cards[at - 1]?.suit) ?? middle;
}

/** @param {HeldCard} held */
function cardButton({ card, action, suit }) {
  const attributes = { type: "button", class: "card", "data-card": card, "data-action": action };
  return html("button", attributes, face(card, suit === SPADES && /[CDH]$/.test(card)));
}

/**
 * Each card keeps its element for as long as it is held, so that it slides to its new place.
 * @param {Scene} scene
 */
export function drawHand(scene) {
  const cards = scene.hand ? sorted(scene.hand) : Array(scene.seats[scene.seat].held).fill(null);
  const names = cards.map((held, place) => held?.card ?? `back-${place}`);
  for (const gone of [...hand.children]) {
    if (!names.includes(gone.getAttribute("data-card"))) gone.remove();
  }
  const [split, fresh] = [rowBreak(cards), !hand.firstChild];
  cards.forEach((held, place) => {
    const back = { class: "card back", "data-card": names[place] };
    const card = cardElement(names[place]) ?? (held ? cardButton(held) : html("span", back));
    if (hand.children[place] !== card) hand.insertBefore(card, hand.children[place] ?? null);
    const [first, count] = place < split ? [0, split] : [split, cards.length - split];
    const layout = {
      "--one-place": place - (cards.length - 1) / 2,
      "--one-count": cards.length,
      "--two-place": place - first - (count - 1) / 2,
      "--two-count": count,
      "--row": split ? Number(place >= split) : 0.5,
    };
    for (const [name, value] of Object.entries(layout)) card.style.setProperty(name, String(value));
    if (held) describe(card, held, scene);
  });
  if (fresh) dealOut([...hand.children]);
}

/**
 * @param {HTMLElement} card
 * @param {HeldCard} held
 * @param {Scene} scene
 */
function describe(card, held, scene) {
  const playable = scene.choices.some((choice) => choice.action === held.action);
  const received = scene.received.includes(held.card);
  card.setAttribute("aria-label", spoken(held.card) + (received ? ", passed to you" : ""));
  card.setAttribute("aria-disabled", String(!playable));
  card.title = held.illegal_reason ?? "";
  card.classList.toggle("refused", held.illegal_reason !== null);
  card.classList.toggle("received", received);
  card.classList.remove("suggested", "mentioned");
}

/**
 * @param {string} card
 * @returns {HTMLElement | null}
 */
export function cardElement(card) {
  return hand.querySelector(`[data-card="${card}"]`);
}

export function clearHand() {
  hand.replaceChildren();
}
