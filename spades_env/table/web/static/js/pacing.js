/**
 * The server sends each event as soon as it happens. This queue shows them at a pace that can be
 * followed, so each player at a table of friends can hurry or wait without affecting the others.
 */

/** @import { Scene, TableEvent, Trick } from "./types.js" */
import { advise, forgetAdvice, prompt, tell } from "./coach.js";
import { closeDialogs, showView, uncovered } from "./dialogs.js";
import { button } from "./dom.js";
import { gatherTrick } from "./felt.js";
import { clearHand } from "./hand.js";
import { showResult, showTutorPage } from "./results.js";
import { session } from "./session.js";
import { ask, draw, move, scene } from "./turn.js";

const SWEEP_MILLISECONDS = 320;

/** @type {TableEvent[]} a new array whenever the match is taken back or exchanged for another */
let queue = [];
/** @type {TableEvent[] | null} */
let showing = null;
let allShown = Promise.resolve();
let isHurried = false;
let wake = () => {};
let lastMoveAt = 0;

/** @type {Trick | null} the last one shown, which the server may already be past */
export let lastTrick = null;

/** In milliseconds: how long a bot's move stays in view before the next. */
const moveTime = () => 1000 * session.pacing.seconds_a_move[session.display.pace];

/** Show the rest of this trick at once. */
export function hurry() {
  isHurried = true;
  wake();
}

/** @param {number} milliseconds */
async function pause(milliseconds) {
  if (isHurried || milliseconds <= 0 || document.hidden) return;
  await new Promise((resolve) => {
    wake = () => resolve(null);
    setTimeout(wake, milliseconds);
  });
}

/** Drop whatever was still to be shown. */
export function reset() {
  queue = [];
  lastTrick = null;
  closeDialogs();
  showView("table");
  advise("chance", []);
}

/** @param {TableEvent} event */
export function enqueue(event) {
  queue.push(event);
  if (showing !== queue) allShown = showQueue(queue);
}

/** Resolves once every event so far has been shown. */
export function shown() {
  return allShown;
}

/** @param {TableEvent[]} own */
async function showQueue(own) {
  showing = own;
  try {
    for (let next = own.shift(); next && own === queue; next = own.shift()) {
      const isCurrent = () => uncovered().then(() => own === queue);
      if (await isCurrent()) await present(next, isCurrent);
    }
  } finally {
    if (showing === own) showing = null;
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
  isHurried = false;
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
    const overruled = await showTutorPage(page, next.mode !== "puzzle");
    if (overruled && (await isCurrent())) {
      queue.length = 0; // drop the turn event that asked for another move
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
    isHurried = false;
  } else await pause(lastMoveAt + moveTime() - performance.now());
  if (!(await isCurrent())) return;
  waitFor(next);
  tell(talk);
  if (kind === "trick") {
    const words = talk.slice(1).join(" ");
    lastTrick = { plays: next.trick, taker: next.taker ?? 0, words };
    prompt(words);
    // A trick that was hurried along still shows how it ended.
    const moves = isHurried ? 1.5 : session.pacing.trick_pause;
    const sweepTime = Math.min(moveTime(), SWEEP_MILLISECONDS);
    isHurried = false;
    await pause(moves * moveTime() - sweepTime);
    if (!(await isCurrent())) return;
    await gatherTrick(next, isHurried ? 120 : sweepTime);
    isHurried = false;
  }
  lastMoveAt = performance.now();
}
