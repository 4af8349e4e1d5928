/** The faces of the cards, and cards named in the middle of a sentence. */

import { html, svg } from "./dom.js";

/** @type {Record<string, string>} */
const WORDS = {
  T: "10",
  J: "jack",
  Q: "queen",
  K: "king",
  A: "ace",
  C: "clubs",
  D: "diamonds",
  H: "hearts",
  S: "spades",
  LJ: "little joker",
  BJ: "big joker",
};
const CARD_IN_TEXT = /\b([2-9TJQKA][CDHS]|[LB]J)\b/;

/** @param {number[]} rows */
const pairs = (...rows) => rows.flatMap((y) => [45, 79].map((x) => [x, y]));
/** @param {number[]} rows */
const middles = (...rows) => rows.map((y) => [62, y]);

/** @type {Record<string, number[][]>} where each rank's pips are centred */
const PIPS = {
  2: middles(60, 106),
  3: middles(50, 82, 114),
  4: pairs(66, 108),
  5: [...pairs(62, 114), ...middles(88)],
  6: pairs(60, 88, 116),
  7: [...pairs(66, 92, 118), ...middles(45)],
  8: [...pairs(64, 92, 120), ...middles(44, 106)],
  9: [...pairs(60, 80, 100, 120), ...middles(42)],
  T: [...pairs(60, 80, 100, 120), ...middles(42, 90)],
};

/** @param {string} card */
const isJoker = (card) => card[1] === "J";
/** @param {string} card */
const rankOf = (card) => (card[0] === "T" ? "10" : card[0]);

/** @param {string} card as in `QH` */
export function spoken(card) {
  return WORDS[card] ?? `${WORDS[card[0]] ?? card[0]} of ${WORDS[card[1]]}`;
}

/**
 * @param {string} name
 * @param {number} x
 * @param {number} y
 * @param {number} width
 */
function symbol(name, x, y, width, height = width) {
  const box = { x: x - width / 2, y: y - height / 2, width, height };
  return svg("use", { href: `#cards-${name}`, ...box });
}

/** @param {string} card */
function centreArt(card) {
  const [rank, suit] = card;
  if (rank === "A") {
    return [svg("circle", { class: "ring", cx: 62, cy: 86, r: 27 }), symbol(suit, 62, 85, 38)];
  }
  if (!(rank in PIPS)) return [symbol(isJoker(card) ? "joker" : rank, 62, 85, 64, 96)];
  return PIPS[rank].map(([x, y]) => symbol(suit, x, y, PIPS[rank].length > 5 ? 18 : 23));
}

/**
 * The index is large and in one corner, since that is all that shows of a card in a hand.
 * @param {string} card
 * @param {boolean} promoted a trump that is not printed as a spade, which gets a badge
 */
export function face(card, promoted = false) {
  const joker = isJoker(card);
  const label = joker ? (card === "BJ" ? "BIG" : "LITTLE") : rankOf(card);
  const place = joker ? { class: "joker", x: 6, y: 25 } : { class: "rank", x: 19, y: 31 };
  const textLength = { 10: 31, BIG: 40, LITTLE: 50 }[label];
  const squeeze = textLength && { textLength, lengthAdjust: "spacingAndGlyphs" };
  return svg(
    "svg",
    { class: `face ink-${joker ? card : card[1]}`, viewBox: "0 0 100 140", "aria-hidden": "true" },
    svg("rect", { class: "paper", x: 0.5, y: 0.5, width: 99, height: 139, rx: 9 }),
    svg("path", { class: "arch", d: "M30 133V58a32 32 0 0 1 64 0v75z" }),
    ...centreArt(card),
    svg("text", { ...place, ...squeeze }, label),
    symbol(joker ? "star" : card[1], 16, joker ? 42 : 48, 24),
    promoted && svg("g", { class: "ink-S" }, symbol("S", 16, 76, 18)),
  );
}

/** @param {string} card */
export function picture(card) {
  return html("span", { class: "card", role: "img", "aria-label": spoken(card) }, face(card));
}

/** @param {string} card */
export function chip(card) {
  const joker = isJoker(card);
  const suit = svg("use", { href: `#cards-${joker ? "star" : card[1]}` });
  const named = { role: "img", "aria-label": spoken(card) };
  const attributes = { class: `chip ink-${joker ? card : card[1]}`, ...named };
  return html("span", attributes, joker ? card : rankOf(card), svg("svg", {}, suit));
}

/**
 * Text in which each `QH` is drawn as a small card.
 * @param {string} text
 */
export function withCardChips(text) {
  return text.split(CARD_IN_TEXT).map((part, place) => (place % 2 ? chip(part) : part));
}

/** @param {string} text */
export function cardsIn(text) {
  return text.split(CARD_IN_TEXT).filter((_, place) => place % 2);
}

/**
 * Text in which each `QH` is spelled out, for a screen reader.
 * @param {string} text
 */
export function spellOutCards(text) {
  return text.replace(new RegExp(CARD_IN_TEXT, "g"), spoken);
}
