/** The bids on offer. One is chosen, and then confirmed. */

/** @import { LegalMove } from "./types.js" */
import { button, byId, html, put } from "./dom.js";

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
  put(pad, ...bids, html("div", { class: "confirming" }));
}

/**
 * The button lies under the bids on a large screen, and beside the prompt on a phone.
 * @param {LegalMove | undefined} chosen
 * @param {() => void} confirm
 */
export function offerToConfirm(chosen, confirm) {
  const label = !chosen ? "Choose" : chosen.name === "look" ? "See my cards" : `Bid ${chosen.name}`;
  for (const place of [pad.lastElementChild, byId("offer")]) {
    place?.replaceChildren(button(label, confirm, { class: "confirm primary", disabled: !chosen }));
  }
}
