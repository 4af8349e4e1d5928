/** Short messages: toasts and banners on the screen, and a log for a screen reader. */

import { spellOutCards, withCardChips } from "./cards.js";
import { byId, html } from "./dom.js";

const LINES_KEPT = 30;
const toasts = byId("toasts");

/** @param {string[]} lines */
export function say(...lines) {
  const log = byId("spoken");
  log.append(...lines.map((line) => html("p", {}, spellOutCards(line))));
  while (log.childElementCount > LINES_KEPT) log.firstElementChild?.remove();
}

/**
 * @param {string} text
 * @returns {HTMLElement} which stays until it is removed
 */
export function banner(text) {
  const line = html("p", {}, ...withCardChips(text));
  toasts.append(line);
  // Shown afresh, a popover goes above whatever dialog is open.
  toasts.togglePopover(false);
  toasts.togglePopover(true);
  return line;
}

/** @param {string} text */
export function toast(text) {
  const line = banner(text);
  setTimeout(() => line.remove(), 3000 + 50 * text.length);
}
