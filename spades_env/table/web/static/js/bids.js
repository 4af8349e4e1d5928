/** The bids on offer. One is chosen, and then confirmed. */

/** @import { LegalMove } from "./types.js" */
import { button, byId, put } from "./dom.js";

const ONE_ROW = 7;
const pad = byId("pad");
/** @type {Record<string, string>} */
const LABELS = { nil: "Nil", "blind nil": "Blind nil", look: "Look" };

/**
 * @param {LegalMove[]} choices
 * @param {(action: number) => void} choose
 * @param {() => void} confirm
 */
export function drawPad(choices, choose, confirm) {
  if (pad.contains(document.activeElement)) byId("hand").focus();
  pad.hidden = choices.length === 0;
  pad.classList.toggle("few", choices.length < ONE_ROW);
  const bids = choices.map(({ action, name }) =>
    button(LABELS[name] ?? name, () => choose(action), { "data-action": action }),
  );
  put(pad, ...bids, button("", confirm, { class: "primary" }));
  offerToConfirm(undefined);
}

/** @param {LegalMove | undefined} choice */
export function offerToConfirm(choice) {
  const confirm = /** @type {HTMLButtonElement} */ (pad.lastElementChild);
  confirm.disabled = !choice;
  if (!choice) confirm.textContent = "Choose";
  else confirm.textContent = choice.name === "look" ? "See my cards" : `Bid ${choice.name}`;
}

/** @param {number} action */
export function markSuggested(action) {
  pad.querySelector(`[data-action="${action}"]`)?.classList.add("suggested");
}
