/** The daily deal's board: first tries by level, today's or yesterday's, beside par. */

/** @import { Account, Board, BoardRow } from "./types.js" */
import { request } from "./connection.js";
import { confirmed, Dialog } from "./dialogs.js";
import { button, html, put } from "./dom.js";
import { boardName } from "./fields.js";
import { select } from "./options.js";
import { session } from "./session.js";

const DAYS = ["Today", "Yesterday"].map((label) => ({ value: label, label }));

/** @param {number} number */
const signed = (number) => (number > 0 ? `+${number}` : String(number).replace("-", "−"));

/**
 * @param {string} rank
 * @param {import("./dom.js").Child[]} name
 * @param {[string, string]} result the score, and the margin
 * @param {string | false} kind
 */
function line(rank, name, result, kind) {
  const cells = result.map((words) => html("td", {}, words));
  const heading = html("th", { scope: "row" }, ...name);
  return html("tr", { class: kind }, html("td", {}, rank), heading, ...cells);
}

/**
 * @param {number} ours
 * @param {number} theirs
 * @returns {[string, string]}
 */
const scoreCells = (ours, theirs) => [
  `${ours} to ${theirs}`.replaceAll("-", "−"),
  signed(ours - theirs),
];

class BoardSheet {
  asked = { yesterday: false, level: "" };
  lists = html("div", { class: "row" });
  table = html("div");

  /** @param {Partial<BoardSheet["asked"]>} change */
  async load(change = {}) {
    const asked = { ...this.asked, ...change };
    /** @type {Board} */
    const board = await request("board", asked);
    this.asked = { ...asked, level: board.level };
    this.drawLists(board);
    this.drawTable(board);
    if (!board.par) this.loadPar(board);
  }

  /** The first to ask at a level waits while the server plays that match. @param {Board} board */
  async loadPar(board) {
    const asked = this.asked;
    const par = await request("par", asked);
    if (par && asked === this.asked) this.drawTable({ ...board, par });
  }

  /** @param {Board} board */
  drawLists({ levels, level }) {
    const focused = document.activeElement?.id;
    const day = DAYS[Number(this.asked.yesterday)].value;
    const setDay = (/** @type {string} */ value) => this.load({ yesterday: value !== "Today" });
    const setLevel = (/** @type {string} */ value) => this.load({ level: value });
    put(
      this.lists,
      select(DAYS, day, setDay, { id: "board-day", "aria-label": "Day", class: "grow" }),
      select(levels, level, setLevel, { id: "board-level", "aria-label": "Level", class: "grow" }),
    );
    if (focused?.startsWith("board-")) document.getElementById(focused)?.focus();
  }

  /** @param {Board} board */
  drawTable({ rows, par }) {
    const lines = rows.map((row) => this.playerLine(row));
    const parMargin = par ? par[0] - par[1] : Number.POSITIVE_INFINITY;
    const above = rows.filter((row) => row.is_finished && row.ours - row.theirs > parMargin);
    lines.splice(
      above.length,
      0,
      line("", ["Par"], par ? scoreCells(...par) : ["playing…", ""], "par"),
    );
    const heads = ["Rank", "Name", "Score", "Margin"].map((h) => html("th", { scope: "col" }, h));
    put(
      this.table,
      html(
        "table",
        { class: "board" },
        html("thead", {}, html("tr", {}, ...heads)),
        html("tbody", {}, ...lines),
      ),
      rows.length === 0 && html("p", {}, "Nobody has finished a first try at this level."),
    );
  }

  /** @param {BoardRow} row */
  playerLine({ rank, name, ours, theirs, is_finished, is_own }) {
    const erase = async () => {
      if (
        !(await confirmed("Take this name off?", "Its results stay on the board.", "Take it off"))
      )
        return;
      await request("erase_name", { ...this.asked, name });
      await this.load();
    };
    const shown = html("bdi", { class: !name && "note" }, name || "No name");
    const mayErase = session.isHost && name && !is_own;
    const eraser = mayErase && button("×", erase, { "aria-label": `Take ${name} off the board` });
    const [score, margin] = scoreCells(ours, theirs);
    const heading = [shown, is_own && " (you)", eraser];
    return line(String(rank), heading, [score, is_finished ? margin : "gave up"], is_own && "own");
  }
}

export async function showBoard() {
  const sheet = new BoardSheet();
  /** @type {[Account, void]} */
  const [{ name }] = await Promise.all([request("account"), sheet.load()]);
  const dialog = new Dialog("Daily board", [
    sheet.lists,
    sheet.table,
    html(
      "p",
      { class: "note" },
      "Only first tries count. Par is what Champion scores in your seat.",
    ),
    boardName(name, () => sheet.load()),
  ]);
  dialog.body.classList.add("stack");
  return dialog.closed;
}
