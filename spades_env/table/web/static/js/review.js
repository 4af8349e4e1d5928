/** Going through finished hands, while the coach judges them. */

import { toast } from "./announce.js";
/** @import { Moment } from "./plot.js" */
/** @import { Chance, Frame, Mark, Page, RecordSummary } from "./types.js" */
import { withCardChips } from "./cards.js";
import { request } from "./connection.js";
import { advance, blocks, CLOSE, Dialog, showPage, withProgress } from "./dialogs.js";
import { button, html, put } from "./dom.js";
import { drawOpenHands } from "./open-hands.js";
import { OpinionPanel } from "./opinion.js";
import { select } from "./options.js";
import { matchShown } from "./pacing.js";
import { plot } from "./plot.js";
import { session } from "./session.js";

/** @typedef {{hands: number, seat: number, names: string[]}} Opening */
/** @typedef {{frames: Frame[], marks: Mark[], summary: Page}} Judged */

/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -4, ArrowDown: 4 };

/** @param {number} hand of the review that the server has open */
async function compare(hand) {
  const page = await withProgress("With your cards", () => request("compare", { hand }));
  if (page) await showPage(page);
}

/** @param {number} hands how many this page has shown to their end */
export async function review(hands) {
  /** @type {Opening} */
  const opening = await request("review", { match: matchShown });
  await openAtLastHand({ ...opening, hands: Math.min(hands, opening.hands) });
}

/** @param {string} match its id */
export async function reviewPast(match) {
  await openAtLastHand(await request("review_past", { match }));
}

/**
 * @param {RecordSummary} record
 * @param {number} seat
 */
export async function reviewRecord(record, seat) {
  await new Review(await request("review_record", { seat }), record).go({ hand: 0, place: 0 });
}

/**
 * @param {RecordSummary} record
 * @param {number} seat
 */
export async function reviewUpload(record, seat) {
  await new Review(await request("review_upload", { seat }), record).go({ hand: 0, place: 0 });
}

/** @param {Opening} opening */
function openAtLastHand(opening) {
  const opened = new Review(opening);
  opened.go({ hand: opening.hands - 1, place: 0 });
  return opened.dialog.closed;
}

/** @param {string[]} labels */
const numbered = (labels) => labels.map((label, place) => ({ value: String(place), label }));

class Review {
  /** @type {Frame[]} */ frames = [];
  /** @type {Mark[]} */ marks = [];
  /** @type {Map<number, Chance[]>} by the seat at the bottom of the table */ chances = new Map();
  /** @type {Page | null} once this hand is judged */ summary = null;
  now = { hand: -1, place: 0 };
  plot = html("div", { class: "plot" });
  deal = html("div", { class: "deal" });
  verdict = html("div", { class: "verdict", "aria-live": "polite", tabindex: 0 });
  bar = html("progress", { "aria-label": "The coach is judging this hand" });

  /**
   * @param {Opening} opening
   * @param {RecordSummary} [record] if it is a record that is reviewed
   */
  constructor(opening, record) {
    this.opinion = record?.model
      ? new OpinionPanel(record.model, record.shows_model, () => this.draw())
      : null;
    this.opening = opening;
    this.seat = opening.seat;
    const hands = Array.from({ length: opening.hands }, (_, hand) => `Hand ${hand + 1}`);
    const toHand = () => this.go({ hand: this.hands.selectedIndex, place: 0 });
    this.hands = select(numbered(hands), "", toHand, { "aria-label": "Hand" });
    const toSeat = () => this.judgeSeat(this.seats.selectedIndex);
    this.seats = select(numbered(opening.names), String(this.seat), toSeat, {
      "aria-label": "Seat to judge",
    });
    const back = button("◀", () => this.step(-1), {
      "aria-label": "Previous move",
      class: "repeats",
    });
    const on = button("▶", () => this.step(1), {
      "aria-label": "Next move",
      class: "primary repeats",
    });
    const steps = html("div", { class: "steps row" }, this.hands, this.seats, back, on);
    const comparing = { label: "Compare", key: "c", run: () => compare(this.now.hand) };
    const puzzles = { label: "Make puzzles", key: "z", run: () => this.makePuzzles() };
    this.dialog = new Dialog(
      record ? `Review of ${record.title}` : "Review",
      [this.plot, this.deal, this.verdict, this.opinion?.element, steps],
      [
        { label: "Why?", key: "w", run: () => this.why() },
        { label: "Next mistake", key: "m", run: () => this.nextMistake() },
        { label: "Whole match", key: "a", run: () => this.wholeMatch() },
        ...(session.friends?.hidden ? [] : [comparing]),
        ...(record && !record.model ? [puzzles] : []),
      ],
    );
    if (this.opinion) this.dialog.element.querySelector("h2")?.after(this.opinion.switch);
    this.dialog.element.classList.add("review");
    this.dialog.element.addEventListener("keydown", (event) => this.onKey(event));
    this.dialog.closed.then(() => request("cancel").catch(() => null));
    on.focus();
  }

  /** A record's table turns to the seat that is chosen, and so does the plot. */
  async loadChances() {
    const { seat } = this.frames[0].scene;
    if (this.chances.has(seat)) return;
    this.chances.set(seat, []);
    /** @type {Chance[]} */
    const chances = await request("chances", { seat });
    const shown = chances.filter(({ hand }) => hand < this.opening.hands);
    this.chances.set(seat, shown);
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.target instanceof HTMLSelectElement || event.ctrlKey || event.metaKey) return;
    const hand = this.now.hand + ({ "[": -1, "]": 1 }[event.key] ?? Number.NaN);
    if (event.key in STEPS) this.step(STEPS[event.key]);
    else if (hand >= 0 && hand < this.opening.hands) this.go({ hand, place: 0 });
    else if (event.key === "s") this.judgeSeat((this.seat + 1) % 4);
    else if (event.key === "p" && this.opinion) this.opinion.toggle();
    else return;
    event.preventDefault();
  }

  /** @param {number} moves */
  step(moves) {
    this.go({ hand: this.now.hand, place: Math.max(this.now.place + moves, 0) });
  }

  /** @param {number} seat */
  judgeSeat(seat) {
    this.seat = this.seats.selectedIndex = seat;
    this.marks = [];
    return this.load();
  }

  /** @param {Moment} moment */
  async go({ hand, place }) {
    const same = hand === this.now.hand;
    this.now = { hand, place };
    this.hands.selectedIndex = hand;
    if (same) this.draw();
    else await this.load();
  }

  /** Show the hand at once, and again when it is judged. A later request stops an earlier one. */
  async load() {
    const asked = { hand: this.now.hand, seat: this.seat };
    this.summary = null;
    this.bar.removeAttribute("value");
    this.frames = await request("frames", asked);
    this.loadChances();
    this.draw();
    /** @type {Judged | null} */
    const judged = await request("judge", asked, (progress) => advance(this.bar, progress));
    if (!judged || asked.hand !== this.now.hand || asked.seat !== this.seat) return;
    this.marks = [...this.marks.filter((mark) => mark.hand !== asked.hand), ...judged.marks];
    ({ frames: this.frames, summary: this.summary } = judged);
    this.draw();
  }

  draw() {
    if (!this.frames.length) return;
    this.now.place = Math.min(this.now.place, this.frames.length - 1);
    const { marks, now, opening, summary } = this;
    const frame = this.frames[now.place];
    const chances = this.chances.get(frame.scene.seat) ?? [];
    const side = frame.scene.sides[frame.scene.seat % 2].name;
    put(
      this.plot,
      ...plot({ chances, marks, now, hands: opening.hands, side }, (to) => this.go(to)),
    );
    put(this.deal, ...drawOpenHands(frame, opening.names));
    this.opinion?.draw(frame);
    put(
      this.verdict,
      html("p", {}, html("b", {}, `${frame.stage}. `), ...withCardChips(frame.words)),
      frame.verdict &&
        html("p", { class: frame.mistake && "alarm" }, ...withCardChips(frame.verdict)),
      ...(summary
        ? blocks(summary).map((block) => html("div", { class: "note" }, block))
        : [this.bar]),
    );
  }

  nextMistake() {
    const own = this.marks.filter((mark) => mark.hand === this.now.hand);
    const next = own[(own.findIndex((mark) => mark.place === this.now.place) + 1) % own.length];
    if (next) this.go(next);
    else toast(this.summary ? "No mistake is marked in this hand." : "The coach is still judging.");
  }

  async why() {
    const page = await withProgress("Why?", () => request("why", this.now));
    if (page) await showPage(page);
  }

  async makePuzzles() {
    const title = `Puzzles from ${this.opening.names[this.seat]}'s mistakes`;
    /** @type {number | null} */
    const count = await withProgress(title, (progress) =>
      request("make_puzzles", { seat: this.seat }, progress),
    );
    if (count !== null) {
      const made = `${count} ${count === 1 ? "is" : "are"} now among your puzzles, under Learn.`;
      const words = count ? made : "No mistake was clear enough for a puzzle.";
      new Dialog(title, [html("p", {}, words)], CLOSE);
    }
    await this.load();
  }

  async wholeMatch() {
    const title = "The whole match";
    /** @type {Judged | null} */
    const judged = await withProgress(title, (progress) =>
      request("judge_all", { seat: this.seat }, progress),
    );
    if (judged) {
      // After its lead, the summary has a line for each mark.
      const [lead, ...lines] = blocks(judged.summary);
      const jumps = judged.marks.map((mark, place) => {
        const click = () => {
          dialog.element.close();
          this.go(mark);
        };
        return html(
          "button",
          { class: "entry", click },
          html("span", {}, ...lines[place].childNodes),
        );
      });
      const list = html("div", { class: "entries" }, ...jumps);
      const dialog = new Dialog(title, [lead, list, ...lines.slice(jumps.length)], CLOSE);
      this.marks = judged.marks;
    }
    await this.load();
  }
}
