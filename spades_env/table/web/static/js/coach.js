/** The panel beside the table: what you are asked, what the coach says, and the table talk. */

import { say } from "./announce.js";
/** @import { Child } from "./dom.js" */
/** @import { Hint } from "./types.js" */
import { withCardChips } from "./cards.js";
import { Dialog, grid } from "./dialogs.js";
import { button, byId, html, put } from "./dom.js";
import { percent } from "./percent.js";

const coach = byId("coach");
const talk = byId("talk");

/** In the order in which they are shown. */
const parts = {
  /** @type {Node[]} */ hint: [],
  /** @type {Node[]} */ lesson: [],
  /** @type {Node[]} */ advice: [],
  /** @type {Node[]} */ chance: [],
};

const everything = () => Object.values(parts).flat();
const more = button("Read all", () => showAll(), { class: "more" });

function showAll() {
  const copies = everything().map((node) => node.cloneNode(true));
  return new Dialog("The coach", copies, [{ label: "Back to the table", key: "Enter" }]).closed;
}

/** On a phone the panel is a few lines high, and what does not fit is a tap away. */
function offerMore() {
  const clipped = getComputedStyle(coach).overflowY === "hidden";
  more.hidden = !clipped || coach.scrollHeight <= coach.clientHeight + 2;
  coach.classList.toggle("clipped", !more.hidden);
}
new ResizeObserver(offerMore).observe(coach);

/**
 * @param {keyof typeof parts} part
 * @param {string[]} lines
 * @param {Node[]} after
 */
export function advise(part, lines, ...after) {
  const kind = { class: part === "chance" && "note" };
  parts[part] = [...lines.map((line) => html("p", kind, ...withCardChips(line))), ...after];
  put(coach, ...everything());
  offerMore();
  if (part !== "chance") say(...lines);
}

export function forgetAdvice() {
  parts.hint = parts.lesson = [];
  advise("advice", []);
}

/** @param {Hint} hint */
export function showHint(hint) {
  const rows = hint.options.map(({ name, win_chance, points }) => {
    const lead = points.toLocaleString("en", {
      maximumFractionDigits: 0,
      signDisplay: "exceptZero",
    });
    return [name, percent(win_chance, 1), lead];
  });
  const options = grid({ head: ["Option", "Match won", "Points ahead"], rows, groups: [] });
  advise(
    "hint",
    hint.words.replace(". ", ".\n").split("\n"),
    ...(rows.length > 1 ? [options] : []),
  );
}

/**
 * @param {string} words
 * @param {{alarm?: boolean, offer?: Child}} [extras]
 */
export function prompt(words, { alarm = false, offer } = {}) {
  put(byId("ask"), html("p", { class: alarm && "alarm" }, ...withCardChips(words)), offer, more);
}

/**
 * @param {string[]} lines
 * @param {boolean} afresh
 */
export function tell(lines, afresh = false) {
  if (afresh) talk.replaceChildren();
  talk.append(...lines.map((line) => html("li", {}, ...withCardChips(line))));
  say(...(afresh ? lines.slice(-4) : lines));
}
