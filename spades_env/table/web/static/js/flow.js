/**
 * The table's rhythm. The server sends each event as soon as it happens, and the page shows them
 * at a pace that can be followed, so that one player's hurry or dawdling is nobody else's.
 */

/** @import { Scene, TableEvent, Trick } from "./types.js" */
import { advise, forgetAdvice, prompt, tell } from "./coach.js";
import { button } from "./dom.js";
import { gatherTrick } from "./felt.js";
import { clearHand } from "./hand.js";
import { showObjection, showResult } from "./results.js";
import { session } from "./session.js";
import { closeSheets, showView, uncovered } from "./sheets.js";
import { ask, draw, move, scene } from "./turn.js";

/** @type {Record<string, number>} milliseconds that a bot seems to think */
const BEATS = { slow: 1100, normal: 600, fast: 220 };
const TRICK_BEATS = 1.8;

/** @type {TableEvent[]} a new array whenever the match is taken back or exchanged for another */
let queue = [];
/** @type {TableEvent[] | null} */
let draining = null;
let drained = Promise.resolve();
let hurried = false;
let wake = () => {};
let lastMoveAt = 0;

/** @type {Trick | null} the last one shown, which the server may already be past */
export let lastTrick = null;

const beat = () => BEATS[session.display.pace];

/** Show the rest of this trick at once. */
export function hurry() {
  hurried = true;
  wake();
}

/** @param {number} milliseconds */
async function pause(milliseconds) {
  if (hurried || milliseconds <= 0 || document.hidden) return;
  await new Promise((resolve) => {
    wake = () => resolve(null);
    setTimeout(wake, milliseconds);
  });
}

/** Drop whatever was still to be shown. */
export function reset() {
  queue = [];
  lastTrick = null;
  closeSheets();
  showView("table");
  advise("chance", []);
}

/** @param {TableEvent} event */
export function enqueue(event) {
  queue.push(event);
  if (draining !== queue) drained = drain(queue);
}

/** Resolves once every event so far has been shown. */
export function shown() {
  return drained;
}

/** @param {TableEvent[]} own */
async function drain(own) {
  draining = own;
  try {
    for (let next = own.shift(); next && own === queue; next = own.shift()) {
      const isCurrent = () => uncovered().then(() => own === queue);
      if (await isCurrent()) await present(next, isCurrent);
    }
  } finally {
    if (draining === own) draining = null;
  }
}

/** @param {Scene} scene */
function waitFor(scene) {
  draw(scene);
  const name = scene.turn === null || scene.turn === scene.seat ? "" : scene.seats[scene.turn].name;
  prompt(name && `Waiting for ${name}…`);
}

/**
 * @param {TableEvent} event
 * @param {() => Promise<boolean>} isCurrent whether, after a wait, the event still matters
 */
async function present(event, isCurrent) {
  const { kind, page, scene: next } = event;
  if (kind === "move" || kind === "trick") return presentMove(event, isCurrent);
  hurried = false;
  if (kind === "deal") {
    if (next.hand_number !== scene?.hand_number) clearHand();
    forgetAdvice();
    tell(event.talk, true);
    waitFor(next);
    lastMoveAt = performance.now();
  } else if (kind === "turn") {
    if (next.choices.length) ask(next);
    else waitFor(next);
  } else if (kind === "tutor" && page) {
    const overruled = await showObjection(page, next.mode !== "puzzle");
    if (overruled && (await isCurrent())) {
      queue.length = 0; // the turn that was handed back
      move();
    }
  } else if (page) {
    draw({ ...next, trick: [] });
    forgetAdvice();
    const again = button("Result", () => showResult(page, next, true));
    prompt(page.title, { offer: kind === "end" && again });
    await showResult(page, next, kind === "end");
  }
}

/**
 * @param {TableEvent} event
 * @param {() => Promise<boolean>} isCurrent
 */
async function presentMove({ kind, seat, talk, scene: next }, isCurrent) {
  if (seat === next.seat) {
    forgetAdvice();
    hurried = false;
  } else await pause(lastMoveAt + beat() - performance.now());
  if (!(await isCurrent())) return;
  waitFor(next);
  tell(talk);
  if (kind === "trick") {
    const words = talk.slice(1).join(" ");
    lastTrick = { plays: next.trick, taker: next.taker ?? 0, words };
    prompt(words);
    // A trick that was hurried along still shows how it ended.
    const beats = hurried ? 1 : TRICK_BEATS;
    hurried = false;
    await pause(beats * beat() + 150);
    if (!(await isCurrent())) return;
    await gatherTrick(next, hurried ? 120 : Math.min(beat(), 320));
    hurried = false;
  }
  lastMoveAt = performance.now();
}
