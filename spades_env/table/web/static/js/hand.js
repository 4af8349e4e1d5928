/** Your cards. A click plays one; a finger lifts it, and then taps again or flicks it up. */

/** @import { HeldCard, Scene } from "./types.js" */
import { face, spoken } from "./cards.js";
import { byId, html } from "./dom.js";
import { dealOut } from "./motion.js";

const FLICK = 36; // pixels upwards
const ONE_ROW = 7; // cards that fit an upright phone
const SPADES = 3;
const hand = byId("hand");
/** @type {PointerEvent | null} the touch that is under way, or that a click is about to follow */
let touch = null;

/** @typedef {(action: number, gesture: "tap" | "play") => void} OnCard */

/**
 * Where a hand breaks into two rows: between suits, if both rows then fit.
 * @param {(HeldCard | null)[]} cards
 */
function rowBreak(cards) {
  if (cards.length <= ONE_ROW) return 0;
  const middle = Math.floor(cards.length / 2);
  const places = [0, 1, -1, 2, -2].map((shift) => middle + shift);
  const fits = (/** @type {number} */ place) =>
    Math.max(place, cards.length - place) <= ONE_ROW + 1;
  return places.find((at) => fits(at) && cards[at]?.suit !== cards[at - 1]?.suit) ?? middle;
}

/**
 * @param {HeldCard} held
 * @param {OnCard} onCard
 */
function cardButton(held, onCard) {
  const attributes = {
    type: "button",
    class: "card",
    "data-card": held.card,
    "data-action": held.action,
    pointerdown: (/** @type {PointerEvent} */ event) => {
      touch = event.pointerType === "mouse" ? null : event;
    },
    // A touch is not left to its click, which the browser may swallow just after a flick.
    pointerup: (/** @type {PointerEvent} */ event) => {
      if (touch) onCard(held.action, touch.clientY - event.clientY > FLICK ? "play" : "tap");
    },
    click: (/** @type {MouseEvent} */ event) => {
      const byPointer = event.detail > 0;
      if (!(byPointer && touch)) onCard(held.action, "play");
    },
  };
  return html(
    "button",
    attributes,
    face(held.card, held.suit === SPADES && /[CDH]$/.test(held.card)),
  );
}

/**
 * Each card keeps its element, and so its focus, for as long as it is held.
 * @param {Scene} scene
 * @param {OnCard} onCard
 */
export function drawHand(scene, onCard) {
  const cards = scene.hand ?? Array(scene.seats[scene.seat].held).fill(null);
  const names = cards.map((held, place) => held?.card ?? `back-${place}`);
  for (const gone of [...hand.children]) {
    if (names.includes(gone.getAttribute("data-card"))) continue;
    if (gone === document.activeElement) hand.focus();
    gone.remove();
  }
  const [split, fresh] = [rowBreak(cards), !hand.firstChild];
  cards.forEach((held, place) => {
    let card = cardElement(names[place]);
    if (!card) {
      const back = { class: "card back", "data-card": names[place] };
      card = held ? cardButton(held, onCard) : html("span", back);
      hand.insertBefore(card, hand.children[place] ?? null);
    }
    const [first, count] = place < split ? [0, split] : [split, cards.length - split];
    const layout = {
      "--one-place": place - (cards.length - 1) / 2,
      "--one-count": cards.length,
      "--two-place": place - first - (count - 1) / 2,
      "--two-count": count,
      "--row": split ? Number(place >= split) : 0.4,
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
