/** The pages that stop play: a hand's score, the end of a match, and the tutor's objection. */

/** @import { Action } from "./dialogs.js" */
/** @import { Page, Scene } from "./types.js" */
import { change, request } from "./connection.js";
import { showPage } from "./dialogs.js";
import { choose, showMenu } from "./menu.js";
import { compare, review } from "./review.js";
import { session } from "./session.js";

export async function scorecard() {
  return showPage(await request("page", { name: "scorecard" }));
}

/**
 * @param {Page} page
 * @param {Scene} scene
 * @param {boolean} over
 */
export async function showResult(page, scene, over) {
  const [hand, puzzle] = [scene.hand_number, scene.mode === "puzzle"];
  /** @type {Action[]} */
  const actions = [];
  if (scene.can.includes("review")) {
    actions.push({ label: "Review", key: "v", run: () => review(hand) });
  }
  if (scene.can.includes("compare")) {
    actions.push({
      label: "Compare",
      key: "c",
      run: () => request("review").then(() => compare(hand)),
    });
  }
  if (scene.can.includes("replay")) {
    actions.push({ label: "Replay", key: "p", run: () => change("replay") });
  }
  if (puzzle) {
    actions.push({ label: "Next puzzle", key: "n", run: () => choose("puzzle") });
  } else actions.push({ label: "Scorecard", key: "s", run: scorecard });
  const onward = session.friends ? "Back to the seats" : "Menu";
  actions.push({ label: over ? onward : "Next hand", key: "Enter" });
  if ((await showPage(page, actions)) === "Enter" && over) await showMenu();
}

/**
 * @param {Page} page
 * @returns {Promise<boolean>} whether to make the move after all
 */
export async function showTutorPage(page, canOverrule = true) {
  const overrule = canOverrule ? [{ label: "Make it anyway", key: "a" }] : [];
  return (await showPage(page, [...overrule, { label: "Try again", key: "Enter" }])) === "a";
}
