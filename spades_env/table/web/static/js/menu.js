/** The host's first page. */

import { request } from "./connection.js";
import { Dialog, showPage, showView, withProgress } from "./dialogs.js";
import { byId, html } from "./dom.js";
import { showSeating } from "./friends.js";
import { showOptions } from "./options.js";
import { session, visit } from "./session.js";
/** @import { MenuEntry } from "./types.js" */
import { showTitlePage } from "./title.js";

/** @typedef {{label: string, detail?: string, run: () => unknown}} Item */

/** @param {string} key */
export async function choose(key) {
  if (key === "options") return showOptions().then(showMenu);
  if (key === "statistics") return showPage(await request("statistics"));
  if (key === "skill") {
    const page = await withProgress("Skill", (progress) => request("skill", {}, progress));
    return page && showPage(page);
  }
  if (key === "puzzle") {
    const title = "Looking for a mistake";
    if (!(await withProgress(title, (progress) => request("find_puzzle", {}, progress)))) return;
  }
  return request("open", { key });
}

/**
 * @param {Item} item
 * @param {number} place
 */
function entry({ label, detail, run }, place) {
  const attributes = { class: place ? "entry" : "entry primary", click: () => run() };
  return html("button", attributes, html("b", {}, label), detail && html("small", {}, detail));
}

/**
 * An item that opens a list of others.
 * @param {string} label
 * @param {string} detail
 * @param {Item[]} items
 * @returns {Item[]}
 */
function folder(label, detail, items) {
  const list = () => html("div", { class: "entries" }, ...items.map((item) => entry(item, 1)));
  return items.length ? [{ label, detail, run: () => new Dialog(label, [list()]) }] : [];
}

export async function showMenu() {
  if (session.friends) return showSeating(session.friends);
  /** @type {{entries: MenuEntry[], playing: string | null, tables: {id: string, detail: string}[]}} */
  const { entries, playing, tables } = await request("menu");
  const first = playing ? undefined : (entries.find((entry) => entry.is_default) ?? entries[0]);
  const items = (/** @type {RegExp} */ keys) =>
    entries
      .filter((entry) => entry !== first && keys.test(entry.key))
      .map((entry) => ({ ...entry, run: () => choose(entry.key) }));
  const invite = async () => visit(await request("invite"));
  const friends = { label: "Play with friends", detail: "Send one link", run: invite };
  const open = tables.map(({ id, detail }) => ({
    label: "Go back to a table",
    detail,
    run: () => visit(id),
  }));
  const all = [
    first
      ? { ...first, run: () => choose(first.key) }
      : { label: "Back to the table", detail: playing ?? "", run: () => showView("table") },
    ...items(/^(practice|career|daily)$/),
    ...(open.length
      ? folder(friends.label, `${open.length} open`, [
          { ...friends, label: "A new table" },
          ...open,
        ])
      : [friends]),
    ...folder("Lessons", "One hand each", items(/^(guided|lesson:)/)),
    ...folder("Saved matches", "Go on with one", items(/^continue:/)),
    ...items(/^(puzzle|statistics|skill|options)$/),
  ];
  showTitlePage("", html("nav", { class: "entries", "aria-label": "Menu" }, ...all.map(entry)));
  byId("room").querySelector("button")?.focus({ preventScroll: true, focusVisible: false });
}
