/** The keyboard at the table, and a tap on the felt. */

import { commands, isPresent, setFullScreen } from "./commands.js";
import { isCovered } from "./dialogs.js";
import { byId } from "./dom.js";
import { hurry } from "./pacing.js";
import { enter, isAsked, step, typeBid } from "./turn.js";

/** @type {Record<string, number>} */
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
let lastKey = "";

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key, target } = event;
  if (!(target instanceof HTMLElement) || isCovered()) return;
  if (event.ctrlKey || event.metaKey || event.altKey || key === "Tab" || key === "Shift") return;
  const command = commands.find((command) => command.key === key.toLowerCase());
  const confirms = key === "Enter" || key === " ";
  const { action } = target.dataset;
  // Any other button that the keyboard has reached keeps its own Enter.
  if (confirms && !action && target.matches("#table button")) return;
  if (confirms || command || key in STEPS) event.preventDefault();
  if (command) {
    if (isPresent(command) && !event.repeat) command.run();
  } else if (key === "Escape") setFullScreen(false);
  else if (!isAsked()) hurry();
  else if (key in STEPS) step(STEPS[key]);
  else if (/^\d$/.test(key)) typeBid(key, lastKey === "1");
  else if (confirms && !event.repeat) enter(action ? Number(action) : null);
  lastKey = key;
}

export function setUpKeys() {
  document.addEventListener("keydown", onKey);
  for (const id of ["felt", "hand", "side"]) {
    byId(id).addEventListener("pointerdown", () => isAsked() || hurry());
  }
}
