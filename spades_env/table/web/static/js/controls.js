/**
 * Every pointer and key event passes through here on its way down to its target, and is stopped
 * unless the state machine in input.js lets it act.
 */

import { commands, runCommand, setFullScreen } from "./commands.js";
import { isCovered } from "./dialogs.js";
import { byId } from "./dom.js";
import { hurry } from "./pacing.js";
import { allowSound } from "./sound.js";
import { explainKeys, focusChosen, input, isAsked, scene } from "./turn.js";

/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
/** A click with no press or key for this many milliseconds before it comes from a screen reader. */
const CLICK_DELAY = 500;
const BROWSERS_KEYS = /^(Tab|Shift|F\d+)$/;
let releasedAt = Number.NEGATIVE_INFINITY;

/** @param {MouseEvent} event */
const pointOf = ({ clientX: x, clientY: y }) => ({ x, y });

/**
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
function within({ target }, selector) {
  return target instanceof Element ? target.closest(selector) : null;
}

/** @param {Event} event */
function stop(event) {
  event.preventDefault();
  event.stopPropagation();
}

/** @param {import("./input.js").Source} source */
function hurryWith(source) {
  input.hurry(source);
  hurry();
}

/** @param {PointerEvent} event */
function onPointerDown(event) {
  const [point, card] = [pointOf(event), within(event, "#hand [data-action]")];
  if (!isCovered() && !isAsked() && !within(event, "button:not(.card)")) return hurryWith(point);
  if (!input.begin(point)) return;
  if (card && event.isPrimary && event.button === 0) {
    input.pressCard(Number(card.dataset.action), point, event.pointerType === "mouse");
  } else if (scene?.phase !== "bidding") input.putBack();
}

/** @param {PointerEvent} event */
function onPointerUp(event) {
  releasedAt = event.timeStamp;
  allowSound();
  input.release(pointOf(event));
}

/** @param {MouseEvent} event */
function onClick(event) {
  const card = within(event, "#hand [data-action]");
  if (event.timeStamp - releasedAt > CLICK_DELAY) {
    if (card) input.play(Number(card.dataset.action));
  } else if (!input.isLive) stop(event);
  else if (event.detail && within(event, "button:not(.card, .repeats)")) {
    input.clicked(pointOf(event));
  }
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  const { key } = event;
  releasedAt = event.timeStamp; // Enter clicks a button as it goes down
  allowSound();
  if (event.ctrlKey || event.metaKey || event.altKey || BROWSERS_KEYS.test(key)) return;
  const confirms = key === "Enter" || key === " ";
  const command = commands.find((command) => command.key === key.toLowerCase());
  // Any other button that the keyboard has reached keeps its own Enter.
  const isForButton = confirms && within(event, "button:not([data-action])");
  if (!isCovered() && !isAsked() && !command && !isForButton) {
    if (key === "Escape") setFullScreen(false);
    hurryWith({ key });
    return stop(event);
  }
  const isHeld = event.repeat && !(key in STEPS) && !within(event, "input");
  if (!input.begin({ key }) || isHeld) return stop(event);
  if (isCovered() || isForButton) return;
  if (command || key === "Escape") {
    if (input.chosen === null && !command) setFullScreen(false);
    input.putBack();
    if (command) runCommand(command);
  } else if (key in STEPS) input.step(STEPS[key]);
  else if (/^\d$/.test(key) && scene?.phase === "bidding") input.typeBid(key);
  else if (confirms && input.chosen === null) explainKeys();
  else if (confirms) input.confirm();
  else return;
  focusChosen();
  stop(event);
}

/** @param {KeyboardEvent} event */
function onKeyUp(event) {
  releasedAt = event.timeStamp;
  const action = within(event, "#table [data-action]")?.dataset.action;
  if (event.key === "Tab" && action) input.choose(Number(action));
}

export function setUpControls() {
  const first = { capture: true };
  addEventListener("pointerdown", onPointerDown, first);
  addEventListener("pointermove", (event) => input.drag(pointOf(event)), first);
  addEventListener("pointerup", onPointerUp, first);
  addEventListener("pointercancel", () => input.putBack(), first);
  addEventListener("click", onClick, first);
  addEventListener("keydown", onKeyDown, first);
  addEventListener("keyup", onKeyUp, first);
  // A button that kept the focus after a click would take the Space that was meant to hurry.
  byId("table").addEventListener("mousedown", (event) => event.preventDefault());
}
