/** A model's opinion at each move of a review: its policy as bars, and its beliefs as grids. */

/** @import { CardBelief, Frame, MoveProbability, Opinion, SuitBeliefs } from "./types.js" */
import { chip, withCardChips } from "./cards.js";
import { request } from "./connection.js";
import { html, put } from "./dom.js";
import { percent } from "./percent.js";

export class OpinionPanel {
  /** @type {Map<number, Opinion[] | null>} by hand; null while the server is asked */
  #byHand = new Map();
  element = html("section", { class: "opinion", "aria-label": "The model", tabindex: 0 });

  /**
   * @param {string} model its name
   * @param {boolean} isOn
   * @param {() => void} redraw
   */
  constructor(model, isOn, redraw) {
    this.model = model;
    this.isOn = isOn;
    this.redraw = redraw;
    const attributes = { class: "switch repeats", role: "switch", "aria-keyshortcuts": "p" };
    this.switch = html("button", { ...attributes, click: () => this.toggle() }, "Model");
    this.#showState();
  }

  #showState() {
    this.switch.setAttribute("aria-checked", String(this.isOn));
    this.element.hidden = !this.isOn;
  }

  toggle() {
    this.isOn = !this.isOn;
    this.redraw();
  }

  /** @param {Frame} frame */
  draw(frame) {
    const { hand, place } = frame;
    this.#showState();
    if (!this.isOn) return;
    if (!this.#byHand.has(hand)) this.#load(hand);
    const opinion = this.#byHand.get(hand)?.[place];
    if (opinion) put(this.element, ...drawOpinion(opinion, frame, this.model));
    else put(this.element, html("progress", { "aria-label": "The model is being asked" }));
  }

  /** @param {number} hand */
  async #load(hand) {
    this.#byHand.set(hand, null);
    try {
      this.#byHand.set(hand, await request("opinions", { hand }));
    } catch (error) {
      this.#byHand.delete(hand);
      this.isOn = false; // or it would be asked again at every move
      throw error;
    } finally {
      this.redraw();
    }
  }
}

/**
 * @param {Opinion} opinion
 * @param {Frame} frame
 * @param {string} model
 */
function drawOpinion({ policy, unlikely, others, beliefs, accuracy }, { scene, seat }, model) {
  const names = scene.seats.map(({ name }) => name);
  const key = "In percent. A border marks the true holder, and a dash a seat that is ruled out.";
  const rest = unlikely && html("li", { class: "rest" }, unlikely);
  const aboutCards = [
    html("h3", {}, "Its beliefs about the hidden cards"),
    ...beliefs.map((suit) => beliefGrid(suit, others, names)),
    html("p", { class: "note" }, `${key} ${accuracy}`),
  ];
  return [
    html("h3", {}, `${model} in ${names[seat]}'s seat`),
    html(
      "ol",
      { class: "policy", "aria-label": "Each move's probability" },
      ...policy.map(bar),
      rest,
    ),
    ...(beliefs.length ? aboutCards : []),
  ];
}

/**
 * @template {HTMLElement} E
 * @param {E} element
 * @param {number} probability
 */
function shaded(element, probability) {
  element.style.setProperty("--share", String(probability));
  return element;
}

/** @param {MoveProbability} choice */
function bar({ move, probability, is_played }) {
  const item = html(
    "li",
    { class: is_played && "played" },
    html("b", {}, ...withCardChips(move)),
    is_played && html("span", { class: "unseen" }, "(the move made)"),
    html("span", {}, percent(probability, 1)),
  );
  return shaded(item, probability);
}

/**
 * @param {SuitBeliefs} suit
 * @param {number[]} others
 * @param {string[]} names
 */
function beliefGrid({ name, cards }, others, names) {
  const heads = cards.map(({ card }) => html("th", { scope: "col" }, chip(card)));
  const rows = others.map((seat, row) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, names[seat]),
      ...cards.map((belief) => beliefCell(belief, row, seat)),
    ),
  );
  const grid = html(
    "table",
    { class: "beliefs", "aria-label": `Who holds the ${name}, in percent` },
    html("thead", {}, html("tr", {}, html("td"), ...heads)),
    html("tbody", {}, ...rows),
  );
  grid.style.setProperty("--cards", String(cards.length));
  return grid;
}

/**
 * @param {CardBelief} belief
 * @param {number} row
 * @param {number} seat
 */
function beliefCell({ probabilities, holder }, row, seat) {
  const probability = probabilities[row];
  const cell = html(
    "td",
    { class: holder === seat && "holds", title: percent(probability, 1) },
    probability ? percent(probability).replace("%", "") : "–",
    holder === seat && html("span", { class: "unseen" }, ", holds it"),
  );
  return shaded(cell, probability);
}
