/** The panel beside the table: what you are asked, what the coach says, and the table talk. */

/** @import { Child } from "./dom.js" */
/** @import { Advice } from "./types.js" */
import { say } from "./announce.js";
import { withCardChips } from "./cards.js";
import { CLOSE, Dialog, withFiguresFolded } from "./dialogs.js";
import { button, byId, html, put } from "./dom.js";

const coach = byId("coach");
const talk = byId("talk");
const more = button("Why?", showMore, { id: "why", hidden: true });
byId("offer").before(more);

/** @type {string | null} */
let lesson = null;
/** @type {Advice | null} */
let advice = null;
/** @type {string | null} a line that has no reasons behind it. It takes the place of the advice */
let note = null;

/** @param {(string | null | undefined)[]} lines */
function paragraphs(...lines) {
  return lines.flatMap((line) => (line ? [html("p", {}, ...withCardChips(line))] : []));
}

const adviceWords = () => advice && `${advice.line} ${advice.idea}`;

/** On a phone the panel is a few lines high, and what does not fit is a tap away. */
const isClipped = () => coach.scrollHeight > coach.clientHeight + 2;

function offerMore() {
  coach.classList.toggle("clipped", isClipped());
  more.hidden = !advice && !isClipped();
  more.textContent = isClipped() ? "Read on" : "Why?";
}
new ResizeObserver(offerMore).observe(coach);

function show() {
  put(coach, ...paragraphs(note ?? adviceWords(), lesson));
  offerMore();
}

export function showMore() {
  const reasons = advice ? withFiguresFolded(advice.reasons) : [];
  const content = [...paragraphs(adviceWords(), isClipped() ? lesson : null), ...reasons];
  return new Dialog(advice?.reasons.title ?? "The coach", content, CLOSE).closed;
}

export const hasAdvice = () => advice !== null;

/** @param {Advice | null} next */
export function advise(next) {
  [advice, note] = [next, null];
  show();
  if (next) say(adviceWords() ?? "");
}

/** @param {string | null} words */
export function teach(words) {
  if (words && words !== lesson) say(words);
  lesson = words;
  show();
}

/** @param {string} words */
export function remark(words) {
  [advice, note] = [null, words];
  show();
  say(words);
}

/**
 * @template Answer
 * @param {Promise<Answer>} question
 */
export function whileThinking(question) {
  note = "The coach is thinking…";
  show();
  return question.finally(() => {
    note = null;
    show();
  });
}

/** @param {string} words */
export function prompt(words, { alarm = false } = {}) {
  put(byId("ask"), html("p", { class: alarm && "alarm" }, ...withCardChips(words)));
}

/** The one button that goes with the prompt. @param {Child} element */
export function offer(element) {
  if (byId("offer").firstChild !== element) put(byId("offer"), element);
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
