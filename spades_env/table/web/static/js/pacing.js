/**
 * The server sends each event as soon as it happens. This queue shows them at a pace that can be
 * followed, so each player at a table of friends can hurry or wait without affecting the others.
 */

/** @import { Page, Scene, TableEvent, Trick } from "./types.js" */
import { advise, offer, prompt, teach, tell } from "./coach.js";
import { request } from "./connection.js";
import { showPage, uncovered } from "./dialogs.js";
import { button } from "./dom.js";
import { gatherTrick } from "./felt.js";
import { clearHand } from "./hand.js";
import { showLessonOpening, showResult, showTutorPage } from "./results.js";
import { isOwn } from "./seats.js";
import { keepResult, session } from "./session.js";
import { play } from "./sound.js";
import { ask, draw, input, insist, isAsked, move, scene } from "./turn.js";

const SWEEP_MILLISECONDS = 320;
/** A spectator has nothing to decide, so a hand's result closes by itself after this many moves. */
const WATCHED_RESULT_MOVES = 12;
/** With more events than this still to show, a page that only looks on skips to the present. */
const MOST_EVENTS_BEHIND = 30;

/** @type {TableEvent[]} a new array whenever the match is taken back or exchanged for another */
let queue = [];
/** @type {TableEvent[] | null} */
let showing = null;
let allShown = Promise.resolve();
let isHurried = false;
let wake = () => {};
let lastMoveAt = 0;
let ownMoves = 0;
let isLessonOpened = false;
/** Asked for from the tutor's page, before the turn is shown again. */
let wantsHint = false;
let matchArriving = "";

/** The id of the match on show. At a table of friends, the server may be at the next one. */
export let matchShown = "";

/** How many hands this page has shown to their end. The server may be a hand further on. */
export let handsShown = 0;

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
  isLessonOpened = false;
  if (scene) draw(scene);
}

/** The events that follow are of this match. @param {string} id */
export function expectMatch(id) {
  matchArriving = id;
}

/** @param {TableEvent} event */
export function enqueue(event) {
  event.match = matchArriving;
  if (event.kind === "hand") keepResult(event);
  queue.push(event);
  if (showing !== queue) allShown = showQueue(queue);
}

/** Draw the table again, after a change of options. */
export function showAgain() {
  if (!scene || showing) return; // the queue is about to draw it
  if (isAsked()) offerTurn(scene);
  else if (scene.phase !== "over") draw(scene);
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
      if (!(await isCurrent())) break;
      const isLookingOn = next.scene.is_watched || session.friends?.absence;
      if (isLookingOn && own.length > MOST_EVENTS_BEHIND) await request("catch_up");
      else await present(next, isCurrent);
    }
  } finally {
    if (showing === own) showing = null;
  }
}

/** @param {Scene} scene */
function waitFor(scene) {
  draw(scene);
  const name = scene.turn === null || isOwn(scene, scene.turn) ? "" : scene.seats[scene.turn].name;
  prompt(name && `Waiting for ${name}…`);
}

/**
 * @param {TableEvent} event
 * @param {() => Promise<boolean>} isCurrent whether, after a wait, the event still matters
 */
async function present(event, isCurrent) {
  const { kind, page, scene: next } = event;
  if (event.match !== matchShown) {
    [matchShown, lastTrick] = [event.match, null];
    clearHand();
  }
  if (kind === "move" || kind === "trick") return presentMove(event, isCurrent);
  isHurried = false;
  if (kind === "deal") {
    if (next.hand_number !== scene?.hand_number) clearHand();
    handsShown = next.hand_number;
    forgetAdvice();
    tell(event.talk, true);
    waitFor(next);
    lastMoveAt = performance.now();
  } else if (kind === "turn") {
    if (next.choices.length) offerTurn(next);
    else waitFor(next);
  } else if (kind === "tutor" && page) {
    input.interrupt();
    const wish = await showTutorPage(page, next);
    wantsHint = wish === "hint";
    if (wish === "overrule" && (await isCurrent())) {
      queue.length = 0; // drop the turn event that asked for another move
      insist();
    }
  } else if (kind === "lesson" && page) {
    await showPage(page, [{ label: "Got it", key: "Enter" }]);
  } else if (page) await presentResult(event, page);
}

function forgetAdvice() {
  advise(null);
  teach(null);
}

/** @param {Scene} next one with choices */
async function offerTurn(next) {
  ask(next, wantsHint);
  wantsHint = false;
  const askedAt = scene;
  if (next.mode === "guided" && next.phase === "bidding" && !isLessonOpened) {
    isLessonOpened = true;
    showLessonOpening(next);
  }
  const isForced = next.phase === "playing" && next.choices.length === 1 && !next.claim;
  if (isForced && session.display.forced === "on") {
    await pause(moveTime());
    await uncovered();
    if (scene === askedAt && session.display.forced === "on") await move(next.choices[0].action);
  }
}

/**
 * @param {TableEvent} event
 * @param {Page} page
 */
async function presentResult(event, page) {
  const own = queue;
  handsShown = event.scene.hand_number + 1;
  draw({ ...event.scene, trick: [] });
  forgetAdvice();
  prompt(page.title);
  if (event.kind === "end")
    offer(button("Result", () => showResult(event, page), { class: "primary" }));
  if (event.highlights.length) play(event.highlights[0].kind);
  input.interrupt();
  const isWatched = event.scene.is_watched && event.kind === "hand";
  await showResult(event, page, isWatched ? WATCHED_RESULT_MOVES * moveTime() : null);
  if (own === queue) keepResult(null);
}

/** The coach's word on the move that has just been made. */
async function showComment() {
  const number = ownMoves;
  const advice = await request("comment").catch(() => null);
  if (number === ownMoves && scene?.phase !== "over") advise(advice);
}

/**
 * @param {TableEvent} event
 * @param {() => Promise<boolean>} isCurrent
 */
async function presentMove({ kind, seat, talk, scene: next }, isCurrent) {
  if (isOwn(next, seat)) {
    forgetAdvice();
    isHurried = false;
    ownMoves += 1;
    if (next.help === "after") showComment();
  } else await pause(lastMoveAt + moveTime() - performance.now());
  if (!(await isCurrent())) return;
  play(scene?.phase === "bidding" ? "bid" : "card");
  waitFor(next);
  tell(talk);
  if (kind === "trick") {
    const words = talk.slice(1).join(" ");
    lastTrick = { plays: next.trick, taker: next.taker ?? 0, words, hand_number: next.hand_number };
    prompt(words);
    // A trick that was hurried along still shows how it ended.
    const moves = isHurried ? 1.5 : session.pacing.trick_pause;
    const sweepTime = Math.min(moveTime(), SWEEP_MILLISECONDS);
    isHurried = false;
    await pause(moves * moveTime() - sweepTime);
    if (!(await isCurrent())) return;
    if ((next.taker ?? 0) % 2 === next.seat % 2) play("trick");
    await gatherTrick(next, isHurried ? 120 : sweepTime);
    isHurried = false;
  }
  lastMoveAt = performance.now();
}
