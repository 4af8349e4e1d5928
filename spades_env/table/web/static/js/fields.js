/** Small forms that several sheets have: a link to copy, a name, and a tick box. */

import { toast } from "./announce.js";
import { request } from "./connection.js";
import { button, html, once } from "./dom.js";

/**
 * @param {string} address
 * @param {string} label
 */
export function linkToCopy(address, label) {
  const link = html("input", { readonly: true, value: address, "aria-label": label });
  const copy = async () => {
    link.select();
    // The clipboard is closed to a page that came over plain HTTP, as on a home network.
    if (isSecureContext) await navigator.clipboard.writeText(address);
    else document.execCommand("copy");
    toast("The link is copied.");
  };
  return html("div", { class: "row" }, link, button("Copy", copy, { class: "primary" }));
}

/** The server counts the letters. This only keeps a pasted essay within the size of a message. */
export function nameInput(value = "") {
  const words = { placeholder: "Your name", "aria-label": "Your name" };
  return html("input", { ...words, autocomplete: "nickname", dir: "auto", maxlength: 200, value });
}

/**
 * The player's name on the daily board. It is saved as soon as the field is left.
 * @param {string} name
 * @param {() => unknown} afterChange
 */
export function boardName(name, afterChange = () => {}) {
  const input = nameInput(name);
  const save = once(async () => {
    input.value = await request("set_name", { name: input.value });
    toast(input.value ? "Your name is saved." : "You have no name on the board.");
    await afterChange();
  });
  input.addEventListener("change", save);
  return html("div", { class: "row" }, input, button("Save", save));
}

/**
 * A tick box that goes back if the change is refused.
 * @param {string} id
 * @param {string} label
 * @param {boolean} checked
 * @param {(checked: boolean) => Promise<unknown>} onChange
 */
export function tickBox(id, label, checked, onChange) {
  const box = html("input", { id, type: "checkbox", checked });
  box.addEventListener("change", async () => {
    const wanted = box.checked;
    try {
      await onChange(wanted);
    } catch (error) {
      box.checked = !wanted;
      throw error;
    }
  });
  return html("label", { class: "row" }, box, label);
}
