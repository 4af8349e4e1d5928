/** The bids on offer. One is chosen, and then confirmed. */

/** @import { LegalMove } from "./types.js" */
import { button, byId, put } from "./dom.js";

const ONE_ROW = 7;
const pad = byId("pad");
/** @type {Record<string, string>} */
const LABELS = { nil: "Nil", "blind nil": "Blind nil", look: "Look first" };

/**
 * @param {LegalMove[]} choices
 * @param {(action: number) => void} choose
 */
export function drawPad(choices, choose) {
  pad.hidden = choices.length === 0;
  pad.classList.toggle("few", choices.length < ONE_ROW);
  const bids = choices.map(({ action, name }) =>
    button(LABELS[name] ?? name, () => choose(action), { "data-action": action }),
  );
  put(pad, ...bids);
}

/**
 * @param {LegalMove | undefined} chosen
 * @param {() => void} confirm
 */
export function confirmButton(chosen, confirm) {
  const label = chosen?.name === "look" ? "See my cards" : `Bid ${chosen?.name ?? "…"}`;
  return button(label, confirm, { id: "confirm", class: "primary", disabled: !chosen });
}
