/** The options. At their own table a player has all of them, and elsewhere those that only change this page. */

/** @import { OptionGroup, OptionRow, OptionValue } from "./types.js" */
import { request } from "./connection.js";
import { confirmed, Dialog } from "./dialogs.js";
import { html, put } from "./dom.js";
import { showAgain } from "./pacing.js";
import { session, setDisplay } from "./session.js";

/**
 * @param {HTMLSelectElement} element
 * @param {OptionValue[]} values
 * @param {string} chosen
 */
function fillSelect(element, values, chosen) {
  const option = (/** @type {OptionValue} */ { value, label }) =>
    html("option", { value, selected: value === chosen }, label);
  put(element, ...values.map(option));
}

/**
 * A list that goes back to its old value if the change is refused, or if `onChange` gives false.
 * @param {OptionValue[]} values
 * @param {string} value
 * @param {(value: string) => unknown} onChange
 * @param {import("./dom.js").Attributes} attributes
 */
export function select(values, value, onChange, attributes = {}) {
  const element = html("select", attributes);
  fillSelect(element, values, value);
  element.addEventListener("change", async () => {
    let isKept = false;
    try {
      isKept = (await onChange(element.value)) !== false;
    } finally {
      for (const option of element.options) {
        if (isKept) option.defaultSelected = option.selected;
        else option.selected = option.defaultSelected;
      }
    }
  });
  return element;
}

/**
 * @param {string} key
 * @param {string} value
 */
export async function setOption(key, value) {
  if (session.isPlayer) await request("set_option", { key, value });
  if (key in session.display) setDisplay({ [key]: value });
}

/** One option's label, list and help. */
class OptionField {
  /**
   * @param {OptionRow} row
   * @param {() => Promise<void>} afterChange
   */
  constructor(row, afterChange) {
    const [id, helpId] = [`option-${row.key}`, `help-${row.key}`];
    const set = async (/** @type {string} */ value) => {
      const { label, warning } = this.values.find((each) => each.value === value) ?? {};
      if (warning && !(await confirmed(`Change to ${label}?`, warning, "Change it"))) return false;
      await setOption(row.key, value);
      return afterChange();
    };
    /** @type {OptionValue[]} */
    this.values = [];
    this.list = select([], "", set, { id, "aria-describedby": helpId });
    this.help = html("p", { class: "note", id: helpId });
    const label = html("label", { for: id }, row.label);
    this.element = html("div", { class: "option" }, label, this.list, this.help);
    this.update(row);
  }

  /** @param {OptionRow} row */
  update({ key, help, values, value }) {
    this.values = values;
    fillSelect(this.list, values, session.isPlayer ? value : session.display[key]);
    this.help.textContent = values.find((each) => each.value === value)?.note || help;
  }
}

export async function showOptions() {
  /** @type {() => Promise<OptionGroup[]>} */
  const load = () => request("options");
  /** @type {Map<string, OptionField>} */
  const fields = new Map();
  // One option may change others, as a preset does.
  const update = async () => {
    for (const row of (await load()).flatMap((group) => group.options)) {
      fields.get(row.key)?.update(row);
    }
  };
  const sections = (await load()).map(({ title, options }, place) => {
    const rows = options.map((row) => {
      const field = new OptionField(row, update);
      fields.set(row.key, field);
      return field.element;
    });
    return html("details", { open: place === 0 }, html("summary", {}, title), ...rows);
  });
  const note = html("p", { class: "note" }, "Players and rules hold from the next match on.");
  const content = [...sections, session.isOwner && note];
  await new Dialog("Options", content, [{ label: "Done", key: "Enter" }]).closed;
  showAgain();
}
