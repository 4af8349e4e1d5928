/** Dialogs, and the server's pages laid out in them. */

/** @import { Child } from "./dom.js" */
/** @import { Grid, Page, Progress } from "./types.js" */
import { withCardChips } from "./cards.js";
import { Refusal, request } from "./connection.js";
import { button, byId, drawing, html } from "./dom.js";
import { keepPlace } from "./session.js";

const LONG_CELL = 24; // characters

/**
 * A button under a dialog. With `run` the dialog stays open; otherwise it closes with this key.
 * @typedef {{label: string, key: string, run?: () => unknown}} Action
 */

/** Fires "change" whenever the table may have been covered or uncovered. */
export const cover = new EventTarget();

/** @type {Action[]} */
export const CLOSE = [{ label: "Close", key: "Enter" }];

/** The topmost last. */
export function openDialogs() {
  return [...document.querySelectorAll("dialog")].filter((dialog) => dialog.open);
}

export function isCovered() {
  return Boolean(byId("table").hidden) || openDialogs().length > 0;
}

export async function uncovered() {
  while (isCovered()) {
    await new Promise((resolve) => cover.addEventListener("change", resolve, { once: true }));
  }
}

/** @param {"room" | "table"} view */
export function showView(view) {
  if (view === "table") keepPlace(false);
  for (const id of ["room", "table"]) byId(id).hidden = id !== view;
  cover.dispatchEvent(new Event("change"));
}

/** A notice is sent only once, so it stays until the player closes it. */
export function closeDialogs() {
  for (const dialog of openDialogs()) {
    if (!dialog.matches(".notice")) dialog.close();
  }
}

export class Dialog {
  /**
   * @param {string} title
   * @param {Child[]} content
   * @param {Action[]} actions the one whose key is Enter is the usual one
   */
  constructor(title, content = [], actions = []) {
    this.body = html("div", { class: "body", tabindex: 0 }, ...content);
    const leave = { "aria-label": "Close", click: () => this.element.close() };
    const buttons = actions.map((action) => {
      const usual = action.key === "Enter";
      const attributes = { class: usual && "primary", autofocus: usual };
      return button(action.label, () => this.#take(action), attributes);
    });
    /** @type {HTMLDialogElement} */
    this.element = html(
      "dialog",
      { "aria-label": title, tabindex: -1 },
      html("header", {}, html("h2", {}, title), html("button", leave, drawing("icons", "close"))),
      this.body,
      buttons.length > 0 && html("footer", {}, ...buttons),
    );
    this.element.addEventListener("keydown", (event) => {
      if (!this.element.open) return; // it keeps the focus for a moment after closing
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.target instanceof HTMLInputElement) return; // the letters are being typed
      buttons[actions.findIndex((action) => action.key === event.key.toLowerCase())]?.click();
    });
    /** @type {Promise<string>} the key of the action that closed it, if any did */
    this.closed = new Promise((resolve) => {
      this.element.addEventListener("close", () => {
        this.element.remove();
        resolve(this.element.returnValue);
        cover.dispatchEvent(new Event("change"));
      });
    });
    document.body.append(this.element);
    this.element.showModal();
    cover.dispatchEvent(new Event("change"));
  }

  /** @param {Action} action */
  #take(action) {
    return action.run ? action.run() : this.element.close(action.key);
  }
}

/**
 * @param {Page} page
 * @param {Action[]} actions
 */
export function showPage(page, actions = CLOSE) {
  return new Dialog(page.title, blocks(page), actions).closed;
}

/**
 * Ask before something is discarded. Enter, like Escape and Back, keeps things as they are.
 * @param {string} question
 * @param {string} words
 * @param {string} yes
 */
export async function confirmed(question, words, yes) {
  const actions = [
    { label: yes, key: "y" },
    { label: "Cancel", key: "Enter" },
  ];
  return (await new Dialog(question, [html("p", {}, words)], actions).closed) === "y";
}

/**
 * For a refusal that the player must read in order to mend something, and that a toast would hurry.
 * @param {() => Promise<unknown>} work
 */
export async function showingRefusal(work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const words = html("p", { role: "alert" }, error.message);
    await new Dialog("Please check", [words], [{ label: "Go back", key: "Enter" }]).closed;
  }
}

/**
 * Show how far some work has come, and then its result.
 * @template Result
 * @param {string} title
 * @param {(progress: (progress: Progress) => void) => Promise<Result>} work
 * @param {string} words what is being done
 * @returns {Promise<Result | null>} null if the player did not wait
 */
export async function withProgress(title, work, words = "The coach is thinking…") {
  const bar = html("progress", { "aria-label": words });
  const dialog = new Dialog(title, [html("p", {}, words), bar]);
  try {
    const result = await work((progress) => advance(bar, progress));
    return dialog.element.open ? result : null;
  } finally {
    dialog.element.close();
  }
}

/**
 * @param {HTMLProgressElement} bar
 * @param {Progress} progress
 */
export function advance(bar, { done, total }) {
  bar.max = Math.max(total, 1);
  bar.value = done;
}

/** @param {Page} page */
export function blocks(page) {
  return page.blocks.map((block) => {
    if (block.kind === "grid") return grid(block);
    if (block.kind === "link") return button(block.text, () => request("open", { key: block.key }));
    const tag = block.kind === "heading" ? "h3" : "p";
    return html(tag, { class: block.kind }, ...withCardChips(block.text));
  });
}

/** For a page whose words are enough for most players. @param {Page} page */
export function withFiguresFolded(page) {
  return blocks(page).map((block) =>
    block.matches("table") ? html("details", {}, html("summary", {}, "The figures"), block) : block,
  );
}

/** @param {Omit<Grid, "kind">} block */
export function grid({ head, rows, totals }) {
  const heads = head.map((name) => (name ? html("th", { scope: "col" }, name) : html("td")));
  const lines = rows.map(([name, ...cells], place) =>
    html(
      "tr",
      { class: totals.includes(place) && "total" },
      html("th", { scope: "row" }, ...withCardChips(name)),
      ...cells.map((cell) => html("td", {}, ...withCardChips(cell))),
    ),
  );
  const prose = rows.some((row) => row.slice(1).some((cell) => cell.length > LONG_CELL));
  return html(
    "table",
    { class: prose && "prose" },
    head.length > 0 && html("thead", {}, html("tr", {}, ...heads)),
    html("tbody", {}, ...lines),
  );
}
