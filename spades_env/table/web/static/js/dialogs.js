/** Dialogs, and the server's pages laid out in them. */

/** @import { Child } from "./dom.js" */
/** @import { Grid, Page, Progress } from "./types.js" */
import { withCardChips } from "./cards.js";
import { button, byId, drawing, html, put } from "./dom.js";

const CROWDED = 7; // columns
const LONG_CELL = 24; // characters

/**
 * A button under a dialog. With `run` the dialog stays open; otherwise it closes with this key.
 * @typedef {{label: string, key: string, run?: () => unknown}} Action
 */

/** Fires "change" whenever the table may have been covered or uncovered. */
const cover = new EventTarget();

export function isCovered() {
  return Boolean(byId("table").hidden || document.querySelector("dialog[open]"));
}

export async function uncovered() {
  while (isCovered()) {
    await new Promise((resolve) => cover.addEventListener("change", resolve, { once: true }));
  }
}

/** @param {"room" | "table"} view */
export function showView(view) {
  for (const id of ["room", "table"]) byId(id).hidden = id !== view;
  cover.dispatchEvent(new Event("change"));
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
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
      event.stopPropagation();
      if (event.repeat && event.key === "Enter") event.preventDefault();
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const action = actions.find((action) => action.key === event.key.toLowerCase());
      if (action) this.#take(action);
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
  }

  /** @param {Action} action */
  #take(action) {
    if (action.run) action.run();
    else this.element.close(action.key);
  }

  /** @param {Page} page */
  show(page) {
    put(this.body, ...blocks(page));
    this.element.classList.toggle("wide", Boolean(this.body.querySelector(".crowded")));
    return this;
  }
}

/**
 * @param {Page} page
 * @param {Action[]} actions
 */
export function showPage(page, actions = [{ label: "Close", key: "Enter" }]) {
  return new Dialog(page.title, [], actions).show(page).closed;
}

/**
 * Show how far some work has come, and then its result.
 * @template Result
 * @param {string} title
 * @param {(progress: (progress: Progress) => void) => Promise<Result>} work
 * @returns {Promise<Result | null>} null if the player did not wait
 */
export async function withProgress(title, work) {
  const bar = html("progress", { "aria-label": "The coach is thinking" });
  const dialog = new Dialog(title, [html("p", {}, "The coach is thinking…"), bar]);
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
    const tag = block.kind === "heading" ? "h3" : "p";
    return html(tag, { class: block.kind }, ...withCardChips(block.text));
  });
}

/** @param {Omit<Grid, "kind">} block */
export function grid({ head, rows, groups }) {
  const colspan = groups.length && (head.length - 1) / groups.length;
  const grouped = groups.map((name) => html("th", { scope: "colgroup", colspan }, name));
  const heads = head.map((name) => html("th", { scope: "col" }, name));
  const lines = rows.map(([name, ...cells]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, ...withCardChips(name)),
      ...cells.map((cell, column) =>
        html("td", { class: column % colspan === 0 && "group" }, ...withCardChips(cell)),
      ),
    ),
  );
  const prose = rows.some((row) => row.slice(1).some((cell) => cell.length > LONG_CELL));
  return html(
    "table",
    { class: head.length > CROWDED ? "crowded" : prose && "prose" },
    html(
      "thead",
      {},
      groups.length > 0 && html("tr", {}, html("td"), ...grouped),
      head.length > 0 && html("tr", {}, ...heads),
    ),
    html("tbody", {}, ...lines),
  );
}
