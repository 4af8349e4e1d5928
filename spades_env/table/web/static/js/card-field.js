/** A list of cards that can be tapped in or typed. Either way it is text, which the server reads. */

import { chip, spoken } from "./cards.js";
import { html, put } from "./dom.js";

/** @type {Record<string, string>} */
const SYMBOLS = { S: "♠", H: "♥", D: "♦", C: "♣" };
/** @type {Record<string, string>} */
export const SUIT_NAMES = { S: "spades", H: "hearts", D: "diamonds", C: "clubs" };

/** A quick second tap in the same place is meant, unlike on other buttons. */
const KEY = { type: "button", class: "repeats" };

/** @param {string} card as in `TH`, or `xH` for a small heart */
const written = (card) => (card[1] === "J" ? card : card[0].replace("T", "10") + SYMBOLS[card[1]]);

export class CardField {
  suit = "S";
  /** @type {string[]} the cards that are not in the deck */ leftOut = [];
  keys = html("div", { class: "keys" });
  suits = html("div", { class: "suits", role: "group", "aria-label": "Suit" });
  count = html("small", { class: "note", "aria-live": "polite" });

  /**
   * @param {string} name
   * @param {string} label
   */
  constructor(name, label) {
    const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
    this.text = html("textarea", { name, rows: 2, maxlength: 400, ...plain });
    this.text.addEventListener("input", () => this.draw());
    this.label = html("span", { class: "grow" }, label);
    const caption = html("span", { class: "row" }, this.label, this.count);
    const field = html("label", {}, caption, this.text);
    this.element = html("div", { class: "card-field" }, field, this.suits, this.keys);
  }

  get words() {
    return this.text.value.split(/\s+/).filter(Boolean);
  }

  /** @param {string[]} words */
  set words(words) {
    this.text.value = words.join(" ");
    this.text.scrollTop = this.text.scrollHeight;
    this.text.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** A second tap takes a card out again. Any number of them may be small. @param {string} card */
  tap(card) {
    const [word, { words }] = [written(card), this];
    const isThere = card[0] !== "x" && words.includes(word);
    this.words = isThere ? words.filter((each) => each !== word) : [...words, word];
  }

  draw() {
    const { words } = this;
    const focused = this.element.querySelector("button:focus")?.getAttribute("aria-label");
    const isTapped = words.every((word) => /^((10|[2-9JQKAx])[♠♥♦♣]|[BL]J)$/.test(word));
    this.count.textContent = isTapped && words.length ? `${words.length} so far` : "";
    put(this.suits, ...Object.keys(SYMBOLS).map((suit) => this.suitKey(suit)));
    const jokers = this.suit === "S" ? ["BJ", "LJ"] : [];
    const cards = [...jokers, ...[..."AKQJT98765432x"].map((rank) => rank + this.suit)];
    const erase = () => {
      this.words = this.words.slice(0, -1);
    };
    put(
      this.keys,
      ...cards.filter((card) => !this.leftOut.includes(card)).map((card) => this.cardKey(card)),
      html("button", { ...KEY, click: erase, "aria-label": "Take back a card" }, "⌫"),
    );
    const again = focused && this.element.querySelector(`button[aria-label="${focused}"]`);
    if (again instanceof HTMLElement) again.focus();
  }

  /** @param {string} suit */
  suitKey(suit) {
    const click = () => {
      this.suit = suit;
      this.draw();
    };
    const named = { "aria-label": SUIT_NAMES[suit], "aria-pressed": String(suit === this.suit) };
    return html(
      "button",
      { type: "button", class: `repeats ink-${suit}`, click, ...named },
      `${SYMBOLS[suit]}\ufe0e`,
    );
  }

  /** @param {string} card */
  cardKey(card) {
    const isSmall = card[0] === "x";
    const named = {
      "aria-label": isSmall ? "A small card" : spoken(card),
      "aria-pressed": !isSmall && String(this.words.includes(written(card))),
    };
    return html("button", { ...KEY, click: () => this.tap(card), ...named }, chip(card));
  }
}
