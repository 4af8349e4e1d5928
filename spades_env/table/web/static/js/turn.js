/** The scene on show, and your turn in it: pointing at a choice, advice about it, and making it. */

import { say } from "./announce.js";
import { drawPad, markSuggested, offerToConfirm } from "./bids.js";
import { advise, forgetAdvice, prompt, showHint } from "./coach.js";
import { change, request } from "./connection.js";
import { isCovered } from "./dialogs.js";
import { button, byId } from "./dom.js";
import { drawSeats, drawTrick } from "./felt.js";
import { cardElement, drawHand } from "./hand.js";
import { percent } from "./percent.js";
/** @import { Advice, Hint, Scene } from "./types.js" */
import { drawBoard } from "./scoreboard.js";

/** @type {Scene | null} */
export let scene = null;
/** @type {number | null} */
let cursor = null;
/** The last move that was sent, which the tutor may hand back. */
let tried = 0;

/** Fires "draw" after each scene. */
export const table = byId("table");

export const isAsked = () => Boolean(scene?.choices.length);

/**
 * Show a scene, with nothing to choose unless `asked`.
 * @param {Scene} next
 */
export function draw(next, asked = false) {
  scene = asked ? next : { ...next, choices: [] };
  const own = next.trick.find((play) => play.seat === next.seat);
  const held = own && cardElement(own.card)?.getBoundingClientRect();
  drawBoard(scene);
  drawSeats(scene);
  drawHand(scene, onCard);
  drawTrick(scene, held);
  drawPad(scene.phase === "bidding" ? scene.choices : [], pointAt, confirm);
  pointAt(null);
  table.dataset.asked = asked ? scene.phase : "";
  table.dispatchEvent(new Event("draw"));
}

/** @param {Scene} next one with choices */
export async function ask(next) {
  draw(next, true);
  forgetAdvice();
  showRequest();
  say(next.request, ...(next.claim ? [next.claim] : []));
  if (next.lesson) advise("lesson", [next.lesson]);
  // With nothing chosen yet, a key that was meant to hurry the bots cannot play a card.
  if (next.choices.length === 1) pointAt(next.choices[0].action);
  if (next.can.includes("advice")) {
    /** @type {Advice | null} */
    const advice = await requestQuietly("advice");
    if (scene !== next) return;
    if (advice) {
      advise("advice", advice.lines);
      markSuggested(advice.action);
      if (cursor === null) pointAt(advice.action);
    }
  }
  if (next.can.includes("chance")) {
    const chance = await requestQuietly("chance");
    if (chance !== null) advise("chance", [`Chance of winning the match: ${percent(chance)}`]);
  }
}

/**
 * For what the player did not ask for: if the table has moved on meanwhile, no error is shown.
 * @param {string} command
 */
function requestQuietly(command) {
  return request(command).catch(() => null);
}

function showRequest() {
  if (!scene) return;
  const offer = scene.claim && button("Claim", () => change("claim"), { class: "primary" });
  prompt([scene.request, scene.claim ?? ""].join(" "), { offer });
}

export async function hint() {
  const askedAt = scene;
  if (!isAsked()) return;
  advise("hint", ["The coach is thinking…"]);
  /** @type {Hint} */
  const answer = await request("hint").finally(() => scene === askedAt && advise("hint", []));
  if (scene !== askedAt) return;
  showHint(answer);
  pointAt(answer.action);
}

/** @param {number | null} action */
function pointAt(action) {
  cursor = action;
  for (const element of table.querySelectorAll("button[data-action]")) {
    const chosen = element.getAttribute("data-action") === String(action);
    element.classList.toggle("chosen", chosen);
    if (element.parentElement?.id === "pad") element.setAttribute("aria-pressed", String(chosen));
    if (chosen && element instanceof HTMLElement && !isCovered()) element.focus();
  }
  offerToConfirm(scene?.choices.find((choice) => choice.action === action));
  if (action !== null) showRequest();
}

/** @param {number} places along the choices, wrapping round */
export function step(places) {
  const actions = scene?.choices.map((choice) => choice.action) ?? [];
  const from = actions.indexOf(cursor ?? -1);
  pointAt(actions.at(from < 0 ? Math.min(places, 0) : (from + places) % actions.length) ?? null);
}

/** @param {string} digit which may follow a 1 that was typed just before */
export function typeBid(digit, afterOne = false) {
  const names = [...(afterOne ? [`1${digit}`] : []), ...(digit === "0" ? ["nil"] : [digit])];
  const choice = names.flatMap((name) => scene?.choices.filter((c) => c.name === name) ?? [])[0];
  if (choice) pointAt(choice.action);
  else if (scene?.phase === "bidding") {
    pointAt(null);
    refuse(`That bid is not open to you. ${scene.request}`);
  }
}

/** @param {string} words */
function refuse(words) {
  prompt(words, { alarm: true });
  say(words);
}

/** @type {import("./hand.js").OnCard} */
export function onCard(action, gesture) {
  if (!scene || !isAsked()) return;
  if (!scene.choices.some((choice) => choice.action === action)) {
    refuse(scene.hand?.find((held) => held.action === action)?.illegal_reason ?? scene.request);
  } else if (gesture === "tap" && cursor !== action) pointAt(action);
  else move(action);
}

/**
 * Enter or Space: make the choice that has the focus, or else the one that is pointed at.
 * @param {number | null} focused
 */
export function enter(focused) {
  const action = focused ?? cursor;
  if (action === null) step(0);
  else onCard(action, "play");
}

function confirm() {
  if (cursor !== null) move(cursor);
}

export async function move(action = tried) {
  const before = scene;
  if (!before) return;
  tried = action;
  draw(before);
  const waiting = scene;
  try {
    await change("move", { action });
  } catch (error) {
    if (scene === waiting) draw(before, true);
    throw error;
  }
}
