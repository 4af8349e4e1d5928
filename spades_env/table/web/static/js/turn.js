/** The scene on show, and your turn in it: showing what is chosen, and sending the move. */

/** @import { Advice, Scene } from "./types.js" */
import { banner, say } from "./announce.js";
import { drawPad, offerToConfirm } from "./bids.js";
import { cardsIn } from "./cards.js";
import { advise, offer, prompt, teach, whileThinking } from "./coach.js";
import { change, request } from "./connection.js";
import { isCovered } from "./dialogs.js";
import { button, byId } from "./dom.js";
import { drawSeats, drawTrick } from "./felt.js";
import { drawGone } from "./gone.js";
import { cardElement, drawHand, sorted } from "./hand.js";
import { HURRYING, Input } from "./input.js";
import { drawBoard } from "./scoreboard.js";
import { play } from "./sound.js";

/** @type {Scene | null} */
export let scene = null;
/** The last move that was sent, which the tutor may hand back. */
let tried = 0;
/** @type {HTMLElement | null} tells a player why their repeated input does nothing */
let pauseNotice = null;
let pauseTimer = 0;

/** Fires "draw" after each scene. */
export const table = byId("table");

export const input = new Input({
  showChosen,
  move,
  refuse(action) {
    const card = scene?.hand?.find((held) => held.action === action);
    const notOpen = action === null ? "That bid is not open to you. " : "Bid first. ";
    warn(card?.illegal_reason ?? `${notOpen}${scene?.request}`);
  },
  stillHurrying() {
    clearTimeout(pauseTimer);
    if (!pauseNotice?.isConnected) pauseNotice = banner("Pause a moment, then choose.");
    pauseTimer = setTimeout(() => pauseNotice?.remove(), HURRYING.pause);
  },
});

export const isAsked = () => input.choices.length > 0;

export function showTitle() {
  document.title = isAsked() && !table.hidden ? "Your turn – Spades" : "Spades";
}

/**
 * Show a scene, with nothing to choose unless `asked`.
 * @param {Scene} next
 */
export function draw(next, asked = false) {
  const isBidding = next.phase === "bidding";
  const inOrder = sorted(next.hand ?? []).flatMap(({ action }) =>
    next.choices.filter((choice) => choice.action === action),
  );
  scene = { ...next, choices: asked ? (isBidding ? next.choices : inOrder) : [] };
  const own = next.trick.find((play) => play.seat === next.seat);
  const held = own && cardElement(own.card)?.getBoundingClientRect();
  if (document.activeElement?.matches("#hand *, #pad *, #offer *")) byId("hand").focus();
  table.dataset.asked = asked ? scene.phase : "";
  table.classList.toggle("teaching", /guided|puzzle/.test(scene.mode) && !isBidding);
  const level = scene.mode === "friends" ? "" : scene.seats[(scene.seat + 1) % 4].agent;
  byId("coach").dataset.match = level ? `${scene.title}, against ${level}` : scene.title;
  drawBoard(scene);
  drawSeats(scene);
  drawHand(scene);
  drawTrick(scene, held);
  drawGone(scene);
  drawPad(isBidding ? scene.choices : [], (action) => input.choose(action));
  offer(null);
  input.ask(scene.choices);
  showTitle();
  table.dispatchEvent(new Event("draw"));
}

/** @param {Scene} next one with choices */
export async function ask(next, wantsHint = false) {
  draw(next, true);
  const askedAt = scene;
  if (next.help !== "after") advise(null);
  teach(next.phase === "bidding" && next.mode === "guided" ? null : next.lesson);
  say(next.request, ...(next.claim ? [next.claim] : []));
  if (document.hidden || next.phase === "bidding") play("turn");
  if (wantsHint) await hint();
  else if (next.help === "always" && next.choices.length > 1) {
    // Nobody asked for this, so no error is shown if the table has moved on meanwhile.
    const advice = await request("hint").catch(() => null);
    if (scene === askedAt) showHint(advice);
  }
}

export async function hint() {
  const askedAt = scene;
  const advice = await whileThinking(request("hint"));
  if (scene === askedAt) showHint(advice);
}

/** A hint only marks its move, and the cards that it speaks of. @param {Advice | null} advice */
function showHint(advice) {
  advise(advice);
  table.querySelector(`[data-action="${advice?.action}"]`)?.classList.add("suggested");
  for (const card of cardsIn(advice?.idea ?? "")) {
    table.querySelector(`[data-card="${card}"]`)?.classList.add("mentioned");
  }
}

function showChosen() {
  for (const element of table.querySelectorAll("[data-action]")) {
    const chosen = element.getAttribute("data-action") === String(input.chosen);
    element.classList.toggle("chosen", chosen);
    if (element.parentElement?.id === "pad") element.setAttribute("aria-pressed", String(chosen));
  }
  if (!scene || !isAsked()) return;
  prompt(scene.claim ?? scene.request);
  const chosen = scene.choices.find((choice) => choice.action === input.chosen);
  if (scene.phase === "bidding") offerToConfirm(chosen, () => input.confirm());
  else if (scene.claim) offer(claimButton);
}

const claimButton = button("Claim", () => change("claim"), { class: "primary" });

/** So that a screen reader names what the arrows have chosen. */
export function focusChosen() {
  const chosen = /** @type {HTMLElement | null} */ (table.querySelector(".chosen"));
  if (!isCovered()) (chosen ?? byId("hand")).focus();
}

export function explainKeys() {
  const isCounting = scene?.phase === "bidding" && scene.hand;
  warn(isCounting ? "Type a bid first, or use the arrows." : "Choose with the arrows first.");
}

/** @param {string} words */
function warn(words) {
  prompt(words, { alarm: true });
  say(words);
}

/** Make the move that the tutor has handed back. */
export function insist() {
  return move(tried);
}

/** @param {number} action */
export async function move(action) {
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
