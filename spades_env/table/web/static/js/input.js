/**
 * The one state machine between the player's input and a move, for touch, mouse and keys alike.
 * It knows nothing of the page: controls.js feeds it, and turn.js acts on what it decides.
 *
 *     waiting ──ask──▶ asked ──tap, arrow, digit──▶ chosen ──tap again, Enter──▶ waiting (moved)
 *                        │  ◀──any other gesture───┘
 *                        └──click, flick──▶ waiting (moved)
 *
 * Ahead of that stands a filter, `begin`. It drops an input that comes too soon after something new
 * appeared, that repeats one which hurried the table, or that is the second half of a double click.
 *
 * Times are in milliseconds, and distances in CSS pixels.
 */

/** Nobody reacts faster, so an input this soon after a change was meant for what came before. */
const REACTION = 200;
/** An input that hurried the table goes on only hurrying, until it has paused for this long. */
export const HURRYING = { pause: 1200, radius: 60 };
const DOUBLE_CLICK = { pause: 500, radius: 24 };
const TAP = { longest: 700, radius: 12 };
const FLICK = { longest: 300, rise: 36 };
const SECOND_DIGIT = 1000;

/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point | {key: string}} Source where a press landed, or which key it was */

/**
 * @typedef {object} Press a finger, pen or mouse button that went down on a card
 * @property {number} action
 * @property {boolean} isMouse
 * @property {number} startedAt
 * @property {Point[]} path
 */

/**
 * @param {Source} a
 * @param {Source} b
 * @param {number} radius
 */
function isSame(a, b, radius) {
  if ("key" in a || "key" in b) return "key" in a && "key" in b && a.key === b.key;
  return Math.hypot(a.x - b.x, a.y - b.y) <= radius;
}

/**
 * @param {Press} press one that has just ended
 * @returns {"click" | "tap" | "flick" | "other"}
 */
function gestureOf({ isMouse, startedAt, path }) {
  const [start, end, duration] = [path[0], path[path.length - 1], performance.now() - startedAt];
  if (path.every((point) => isSame(point, start, TAP.radius))) {
    if (isMouse) return "click";
    return duration <= TAP.longest ? "tap" : "other";
  }
  const rise = start.y - end.y;
  const isStraightUp = path.every(
    ({ x, y }) =>
      Math.abs(x - start.x) <= 0.7 * rise && y >= end.y - TAP.radius && y <= start.y + TAP.radius,
  );
  return isStraightUp && rise >= FLICK.rise && duration <= FLICK.longest ? "flick" : "other";
}

export class Input {
  /** @type {{action: number, name: string}[]} the legal moves, in order. None while waiting */
  choices = [];
  /** @type {number | null} a lifted card, or a bid that awaits confirming */
  chosen = null;
  /** Whether the latest press or key may act. Its click comes later, and must obey this too. */
  isLive = true;
  /** @type {Press | null} */
  #press = null;
  /** @type {{source: Source, at: number, kind: typeof HURRYING}[]} inputs whose repeats do nothing */
  #recent = [];
  #changedAt = Number.NEGATIVE_INFINITY;
  #typedOneAt = Number.NEGATIVE_INFINITY;

  /**
   * @param {object} effects
   * @param {() => void} effects.showChosen
   * @param {(action: number) => void} effects.move
   * @param {(action: number | null) => void} effects.refuse a card or a typed bid is not legal
   * @param {() => void} effects.stillHurrying
   */
  constructor(effects) {
    this.effects = effects;
  }

  /** @param {Input["choices"]} choices none, if it is not the player's turn */
  ask(choices) {
    this.choices = choices;
    if (choices.length) this.interrupt();
    this.putBack();
  }

  /** Something has appeared unasked, so input that is under way was not meant for it. */
  interrupt() {
    this.#changedAt = performance.now();
    this.#press = null;
    this.isLive = false;
  }

  /** An input while there is nothing to choose. @param {Source} source */
  hurry(source) {
    this.#remember(source, HURRYING);
    this.isLive = false;
  }

  /** A click has acted, and a second must not press whatever takes the place of its target. @param {Point} point */
  clicked(point) {
    this.#remember(point, DOUBLE_CLICK);
  }

  /**
   * Any other input begins here.
   * @param {Source} source
   * @returns {boolean} whether it may act
   */
  begin(source) {
    const now = performance.now();
    const repeated = this.#recent.findLast(
      ({ source: earlier, at, kind }) =>
        now - at < kind.pause && isSame(source, earlier, kind.radius),
    );
    this.isLive = !repeated && now - this.#changedAt >= REACTION;
    if (this.isLive) this.#recent = [];
    else if (repeated?.kind === HURRYING) {
      this.hurry(source);
      this.effects.stillHurrying();
    }
    return this.isLive;
  }

  /**
   * @param {number} action
   * @param {Point} point
   * @param {boolean} isMouse
   */
  pressCard(action, point, isMouse) {
    this.#press = { action, isMouse, startedAt: performance.now(), path: [point] };
  }

  /** @param {Point} point */
  drag(point) {
    this.#press?.path.push(point);
  }

  /** @param {Point} point */
  release(point) {
    const press = this.#press;
    if (!press) return;
    this.drag(point);
    this.#press = null;
    const gesture = gestureOf(press);
    if (gesture === "other") this.putBack();
    else if (gesture === "tap" && this.chosen !== press.action) this.choose(press.action);
    else {
      this.clicked(point); // the next turn may come at once, as when several cards are passed
      this.play(press.action);
    }
  }

  /** @param {number} places along the choices, wrapping round */
  step(places) {
    const actions = this.choices.map((choice) => choice.action);
    const from = actions.indexOf(this.chosen ?? -1);
    const action = actions.at(from < 0 ? Math.min(places, 0) : (from + places) % actions.length);
    if (action !== undefined) this.choose(action);
  }

  /** @param {string} digit which may complete a bid of 10 to 13 */
  typeBid(digit) {
    const now = performance.now();
    const isTeen = now - this.#typedOneAt < SECOND_DIGIT && digit <= "3";
    this.#typedOneAt = digit === "1" && !isTeen ? now : Number.NEGATIVE_INFINITY;
    const name = isTeen ? `1${digit}` : digit.replace("0", "nil");
    this.choose(this.choices.find((choice) => choice.name === name)?.action ?? null);
  }

  /** @param {number | null} action null for a bid that is not on offer */
  choose(action) {
    const isLegal = this.choices.some((choice) => choice.action === action);
    this.chosen = isLegal ? action : null;
    this.effects.showChosen();
    if (!isLegal && this.choices.length) this.effects.refuse(action);
  }

  /** @param {number} action */
  play(action) {
    this.choose(action);
    this.confirm();
  }

  confirm() {
    if (this.chosen !== null) this.effects.move(this.chosen);
  }

  putBack() {
    this.#press = this.chosen = null;
    this.effects.showChosen();
  }

  /**
   * @param {Source} source
   * @param {typeof HURRYING} kind
   */
  #remember(source, kind) {
    const at = performance.now();
    this.#recent = this.#recent.filter((each) => at - each.at < each.kind.pause);
    this.#recent.push({ source, at, kind });
  }
}
