/** The pages that stop play: a hand's score, the end of a match, a lesson, and the tutor. */

/** @import { Action } from "./dialogs.js" */
/** @import { Highlight, Page, Scene, TableEvent } from "./types.js" */
import { showBoard } from "./board.js";
import { replay } from "./commands.js";
import { request } from "./connection.js";
import { blocks, CLOSE, Dialog, showPage, withFiguresFolded } from "./dialogs.js";
import { drawing, html, svg } from "./dom.js";
import { askForRematch, backToSeats, canSay, showPhrases } from "./friends.js";
import { showMenu } from "./menu.js";
import { matchShown } from "./pacing.js";
import { review } from "./review.js";
import { session } from "./session.js";

/** @type {Partial<Record<Highlight["kind"], number>>} how many suit symbols fly */
const CONFETTI = { won: 28, nil: 12 };
/** @type {Record<string, string>} by the kind of match */
const AGAIN = { guided: "Play a match", career: "Next match", daily: "Try it again" };

/** @param {number} hands how many have been shown to their end */
export async function scorecard(hands) {
  const page = await request("scorecard", { hands, match: matchShown });
  const dialog = new Dialog(page.title, blocks(page), CLOSE);
  dialog.body.scrollTop = dialog.body.scrollHeight; // the latest hand is the last
  return dialog.closed;
}

/** @param {number} count */
function confetti(count) {
  return Array.from({ length: count }, (_, place) => {
    const piece = svg(
      "svg",
      { class: "confetti" },
      svg("use", { href: `#cards-${"SHDC"[place % 4]}` }),
    );
    piece.style.setProperty("--angle", `${(360 * place) / count}deg`);
    piece.style.setProperty("--reach", String(1 + (place % 3) / 2));
    return piece;
  });
}

/** @param {Highlight[]} highlights */
function headline([first, ...others]) {
  const pieces = confetti(CONFETTI[first.kind] ?? 0);
  return html(
    "div",
    { class: `headline ${first.kind}` },
    html(
      "span",
      { class: "medal", "aria-hidden": "true" },
      drawing("icons", first.kind),
      ...pieces,
    ),
    html("p", {}, html("strong", {}, first.words), others.map(({ words }) => words).join(" ")),
  );
}

/**
 * @param {Scene} scene
 * @param {boolean} isOver
 * @returns {Action[]}
 */
function resultActions(scene, isOver) {
  const menu = { label: "Menu", key: "n", run: showMenu };
  const again = () => request("open", { key: "again" });
  if (scene.mode === "puzzle") {
    return [menu, { label: "Next puzzle", key: "Enter", run: again }];
  }
  const hands = scene.hand_number + 1;
  /** @type {Action[]} */
  const actions = [];
  if (scene.can.includes("review")) {
    actions.push({ label: "Review", key: "v", run: () => review(hands) });
  }
  if (scene.mode !== "guided") {
    actions.push({ label: "Scorecard", key: "s", run: () => scorecard(hands) });
  }
  if (scene.can.includes("replay") && (!isOver || scene.mode === "guided")) {
    actions.push({ label: "Replay", key: "p", run: replay });
  }
  if (canSay()) actions.push({ label: "Say…", key: "t", run: showPhrases });
  if (!isOver) return [...actions, { label: "Next hand", key: "Enter" }];
  if (scene.is_watched)
    return [...actions, { label: "Back to the seats", key: "Enter", run: backToSeats }];
  if (session.friends) {
    const rematch = { label: "Rematch", key: "Enter", run: askForRematch };
    return [...actions, { label: "Seats", key: "n", run: backToSeats }, rematch];
  }
  if (scene.mode === "daily") actions.push({ label: "Board", key: "b", run: showBoard });
  return [...actions, menu, { label: AGAIN[scene.mode] ?? "Play again", key: "Enter", run: again }];
}

/**
 * @param {TableEvent} event
 * @param {Page} page
 * @param {number | null} closesAfter in milliseconds, or null to wait for the player
 */
export function showResult({ kind, scene, highlights }, page, closesAfter = null) {
  // The words come before the figures, which on a small screen may need scrolling to.
  const all = scene.mode === "puzzle" ? withFiguresFolded(page) : blocks(page);
  const [words, figures] = [
    all.filter((b) => !b.matches("table")),
    all.filter((b) => b.matches("table")),
  ];
  const content = [
    html("div", {}, highlights.length > 0 && headline(highlights), ...words),
    ...figures,
  ];
  const dialog = new Dialog(page.title, content, resultActions(scene, kind === "end"));
  dialog.element.classList.add("result");
  if (closesAfter !== null) setTimeout(() => dialog.element.close(), closesAfter);
  return dialog.closed;
}

/** @param {Scene} scene the one in which the learner is asked to bid */
export function showLessonOpening({ title, lesson }) {
  const how = matchMedia("(hover: none)").matches
    ? "To play a card, tap it to lift it, and tap it again."
    : "To play a card, click it.";
  const content = [html("p", {}, lesson), html("p", { class: "note" }, how)];
  return new Dialog(title, content, [{ label: "Got it", key: "Enter" }]).closed;
}

/**
 * @param {Page} page
 * @param {Scene} scene
 * @returns {Promise<"overrule" | "hint" | "retry">} what the player wants to do about it
 */
export async function showTutorPage(page, scene) {
  const overrule = scene.mode === "puzzle" ? [] : [{ label: "Make it anyway", key: "a" }];
  const hint = scene.can.includes("hint") ? [{ label: "Hint", key: "h" }] : [];
  const key = await showPage(page, [...overrule, ...hint, { label: "Try again", key: "Enter" }]);
  return key === "a" ? "overrule" : key === "h" ? "hint" : "retry";
}
