/** The host's first page. */

/** @import { Entry } from "./types.js" */
import { showFront } from "./banner.js";
import { request } from "./connection.js";
import { byId, html } from "./dom.js";
import { showOptions } from "./options.js";
import { showSeating } from "./seating.js";
import { session, visit } from "./session.js";
import { patiently, Sheet, showPage, showView } from "./sheets.js";

/** @typedef {{label: string, detail?: string, run: () => unknown}} Item */

/** @param {string} key */
export async function choose(key) {
  if (key === "options") return showOptions().then(showMenu);
  if (key === "statistics") return showPage(await request("statistics"));
  if (key === "skill") {
    const page = await patiently("Skill", (progress) => request("skill", {}, progress));
    return page && showPage(page);
  }
  if (key === "puzzle") {
    const title = "Looking for a mistake";
    if (!(await patiently(title, (progress) => request("find_puzzle", {}, progress)))) return;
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
  return items.length ? [{ label, detail, run: () => new Sheet(label, [list()]) }] : [];
}

export async function showMenu() {
  if (session.party) return showSeating(session.party);
  /** @type {{entries: Entry[], playing: string | null, tables: {id: string, detail: string}[]}} */
  const { entries, playing, tables } = await request("menu");
  const first = playing ? undefined : (entries.find((entry) => entry.usual) ?? entries[0]);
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
  showFront("", html("nav", { class: "entries", "aria-label": "Menu" }, ...all.map(entry)));
  byId("room").querySelector("button")?.focus({ preventScroll: true, focusVisible: false });
}
