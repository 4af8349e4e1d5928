/** The options. The host has all of them, and a guest those that only change this page. */

/** @import { OptionGroup, OptionRow } from "./types.js" */
import { request } from "./connection.js";
import { Dialog } from "./dialogs.js";
import { html, put } from "./dom.js";
import { session, setDisplay } from "./session.js";

/**
 * A list that goes back to its old value if the change is refused.
 * @param {string[]} values
 * @param {string} value
 * @param {(value: string) => unknown} onChange
 * @param {import("./dom.js").Attributes} attributes
 */
export function select(values, value, onChange, attributes = {}) {
  const choices = values.map((v) => html("option", { value: v, selected: v === value }, v));
  const element = html("select", attributes, ...choices);
  element.addEventListener("change", async () => {
    try {
      await onChange(element.value);
      for (const option of element.options) option.defaultSelected = option.selected;
    } catch (error) {
      for (const option of element.options) option.selected = option.defaultSelected;
      throw error;
    }
  });
  return element;
}

export async function showOptions() {
  /** @type {OptionGroup[]} */
  const groups = await request("options");
  /** @type {Map<string, HTMLSelectElement>} */
  const selects = new Map();

  /** One option may change others, as a preset does. @param {OptionGroup[]} groups */
  function update(groups) {
    for (const { key, values, value } of groups.flatMap((group) => group.options)) {
      const choices = values.map((v) => html("option", { selected: v === value }, v));
      const element = selects.get(key);
      if (element) put(element, ...choices);
    }
  }

  /** @param {OptionRow} option */
  function row({ key, label, help, values, value }) {
    const set = async (/** @type {string} */ value) => {
      if (session.isHost) await request("set_option", { key, value });
      if (key in session.display) setDisplay({ [key]: value });
      if (session.isHost) update(await request("options"));
    };
    const [id, helpId] = [`option-${key}`, `help-${key}`];
    const element = select(values, session.display[key] ?? value, set, {
      id,
      "aria-describedby": helpId,
    });
    selects.set(key, element);
    const note = html("p", { class: "note", id: helpId }, help);
    return html("div", { class: "option" }, html("label", { for: id }, label), element, note);
  }

  const sections = groups.map(({ title, options }, place) =>
    html("details", { open: place === 0 }, html("summary", {}, title), ...options.map(row)),
  );
  const note = html("p", { class: "note" }, "Players and rules hold from the next match on.");
  await new Dialog(
    "Options",
    [...sections, session.isHost && note],
    [{ label: "Done", key: "Enter" }],
  ).closed;
}
