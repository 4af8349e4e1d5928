/** A player's first page. */

/** @import { MenuEntry, OptionRow } from "./types.js" */
import { showAccount } from "./account.js";
import { showAsk } from "./ask.js";
import { showBoard } from "./board.js";
import { request } from "./connection.js";
import { closeDialogs, Dialog, showPage, showView, withProgress } from "./dialogs.js";
import { button, byId, html, once } from "./dom.js";
import { backToSeats } from "./friends.js";
import { select, setOption, showOptions } from "./options.js";
import { showPastMatches } from "./past-matches.js";
import { keepPlace, session, visit } from "./session.js";
import { showTitlePage } from "./title.js";

/** @typedef {{label: string, detail?: string, run: () => unknown}} Item */

/**
 * @typedef {object} Menu
 * @property {MenuEntry[]} entries
 * @property {string | false} playing the open match in words, if it is unfinished
 * @property {OptionRow} level
 * @property {OptionRow} length
 * @property {{name: string, title: string}} suggested the level that suits the rating
 * @property {string} rating with the level that suits it; empty until a match has been rated
 * @property {{id: string, detail: string}[]} tables of friends
 */

/** @param {string} key a menu entry's */
export async function choose(key) {
  if (key === "statistics") return showPage(await request("statistics"));
  if (key === "skill" || key === "leaks") {
    const title = key === "skill" ? "Skill" : "Your leaks";
    const page = await withProgress(title, (progress) => request(key, {}, progress));
    return page && showPage(page);
  }
  if (key === "puzzle") {
    const title = "Looking for a puzzle";
    if (!(await withProgress(title, (progress) => request("find_puzzle", {}, progress)))) return;
  }
  return request("open", { key });
}

/** @param {Item} item */
function itemButton({ label, detail, run }, kind = "") {
  const attributes = { class: `entry ${kind}`, click: once(run) };
  return html("button", attributes, html("b", {}, label), detail && html("small", {}, detail));
}

/**
 * An item that opens a list of others.
 * @param {string} label
 * @param {Item[]} items
 * @returns {Item}
 */
function folder(label, items) {
  const list = () => html("div", { class: "entries" }, ...items.map((item) => itemButton(item)));
  return { label, run: () => new Dialog(label, [list()]).closed };
}

/**
 * An item that says what is at stake before its match begins.
 * @param {MenuEntry} entry
 * @returns {Item}
 */
function explained({ key, label, detail, note }) {
  const content = () => [html("h3", {}, detail), html("p", {}, note)];
  const play = { label: "Play", key: "Enter", run: () => choose(key) };
  const board = key === "daily" ? [{ label: "Board", key: "b", run: showBoard }] : [];
  return { label, run: () => new Dialog(label, content(), [...board, play]).closed };
}

/** The level and the length of the next match. @param {Menu} menu */
function matchSettings({ level, length, rating, suggested }) {
  const style = html("p", { class: "note", "aria-live": "polite" });
  const describe = (/** @type {string} */ value) => {
    style.textContent = level.values.find((each) => each.value === value)?.note ?? "";
  };
  describe(level.value);
  const setLevel = (/** @type {string} */ value) =>
    setOption(level.key, value).then(() => describe(value));
  const levels = select(level.values, level.value, setLevel, { id: "level" });
  const lengths = select(length.values, length.value, (value) => setOption(length.key, value), {
    id: "length",
  });
  const switchLevel = () => setOption(level.key, suggested.name).then(refreshMenu);
  const accept = button(`Switch to ${suggested.title}`, switchLevel, { class: "accept" });
  return [
    html("label", {}, level.label, levels),
    html("label", {}, length.label, lengths),
    style,
    rating && html("p", { class: "note" }, rating, level.value !== suggested.name && accept),
  ];
}

/** @param {Menu} menu @returns {Item} */
function friendsItem({ tables }) {
  const [label, run] = ["Play with friends", async () => visit(await request("invite"))];
  const open = tables.map(({ id, detail }) => ({
    label: "Go back to a table",
    detail,
    run: () => visit(id),
  }));
  return open.length ? folder(label, [{ label: "A new table", run }, ...open]) : { label, run };
}

export async function showMenu() {
  if (session.friends) return backToSeats();
  /** @type {Menu} */
  const menu = await request("menu");
  /** The entries of these kinds. A key is a kind, or like `lesson:nil`. @param {string[]} kinds */
  const items = (...kinds) =>
    menu.entries
      .filter(({ key }) => kinds.includes(key.split(":")[0]))
      .map((entry) => ({ ...entry, run: () => choose(entry.key) }));
  const unfinished = menu.playing
    ? { label: "Continue", detail: menu.playing, run: () => showView("table"), is_default: true }
    : items("continue").at(0);
  const guide = items("guided").find((entry) => entry.is_default);
  const play = { label: unfinished ? "New match" : "Play", run: () => choose("practice") };
  const others = [...items("career", "daily").map(explained), friendsItem(menu)];
  const [anyPuzzle, ...byTechnique] = items("puzzle");
  const links = [
    folder("Learn", [
      ...items("guided", "lesson"),
      folder("Short lessons, by technique", items("short-lesson")),
      anyPuzzle,
      folder("Puzzles by technique", byTechnique),
    ]),
    { label: "Ask about a hand", run: showAsk },
    { label: "Past matches", run: showPastMatches },
    folder("Progress", items("statistics", "skill", "leaks")),
    { label: "Options", run: () => showOptions().then(refreshMenu) },
    { label: "Account", run: showAccount },
  ];
  if (!byId("table").hidden) closeDialogs();
  keepPlace(true);
  showTitlePage(
    "",
    unfinished && itemButton(unfinished, unfinished.is_default ? "primary" : ""),
    html(
      "div",
      { class: "start" },
      ...matchSettings(menu),
      itemButton(play, unfinished?.is_default ? "" : "primary"),
    ),
    guide && itemButton({ label: "New to Spades? Play a guided hand", run: guide.run }, "guide"),
    html(
      "nav",
      { class: "modes", "aria-label": "Other games" },
      ...others.map((i) => itemButton(i)),
    ),
    html("nav", { class: "links", "aria-label": "More" }, ...links.map((i) => itemButton(i))),
  );
  const main = /** @type {HTMLElement} */ (byId("room").querySelector(".primary"));
  main.focus({ preventScroll: true, focusVisible: false });
}

/** After a sheet that may have changed what the menu shows, unless a match has opened. */
export async function refreshMenu() {
  if (byId("table").hidden) await showMenu();
}
