/** What the page does for each command. The server lists their keys, labels and help. */

/** @import { CommandInfo, Scene } from "./types.js" */
import { toast } from "./announce.js";
import { hasAdvice, remark, showMore, whileThinking } from "./coach.js";
import { change, request } from "./connection.js";
import { CLOSE, confirmed, Dialog, grid, showPage } from "./dialogs.js";
import { byId, drawing, html, once } from "./dom.js";
import { showPlayers } from "./friends.js";
import { showGone, showLastTrick } from "./gone.js";
import { showMenu } from "./menu.js";
import { setOption, showOptions } from "./options.js";
import { handsShown, lastTrick } from "./pacing.js";
import { scorecard } from "./results.js";
import { review } from "./review.js";
import { session } from "./session.js";
import { hint, isAsked, scene, table } from "./turn.js";

/**
 * @typedef {object} Behaviour
 * @property {(scene: Scene) => unknown} run
 * @property {string} [icon] puts it on the toolbar
 * @property {(scene: Scene) => boolean} [offered] whether it can be done now
 * @property {(scene: Scene) => boolean} [present] whether this table has it at all
 */
/** @typedef {CommandInfo & Behaviour} Command */

/** @param {string} what */
const can = (what) => (/** @type {Scene} */ scene) => scene.can.includes(what);
const alone = () => !session.friends;
/** @param {Scene} scene */
const isHelped = ({ help }) => help === "request" || help === "always";

/** @type {Record<string, Behaviour>} by the command's name */
const BEHAVIOURS = {
  hint: {
    icon: "hint",
    run: () => (hasAdvice() ? showMore() : hint()),
    offered: (scene) => isAsked() && can("hint")(scene),
    present: isHelped,
  },
  undo: { icon: "undo", run: () => goBack("undo", "Undo?", "Undo"), present: can("undo") },
  players: { icon: "players", run: showPlayers, present: () => !alone() },
  gone: { icon: "gone", run: showGone, present: () => session.display.gone === "on" },
  last: {
    icon: "last",
    run: async (scene) => showLastTrick(lastTrick ?? (await request("last")), scene),
    offered: can("last"),
  },
  score: { icon: "score", run: () => scorecard(handsShown) },
  claim: { run: claim, offered: (scene) => isAsked() && scene.claim !== null },
  chance: {
    run: async () => remark(await whileThinking(request("chance"))),
    offered: (scene) => isAsked() && can("chance")(scene),
    present: isHelped,
  },
  review: { run: () => review(handsShown), offered: (s) => handsShown > 0 && can("review")(s) },
  replay: { run: replay, present: can("replay") },
  rules: { run: async () => showPage(await request("rules")) },
  options: { run: showOptions },
  mute: { run: toggleSound },
  full: { run: () => setFullScreen(!document.body.classList.contains("alone")) },
  new: { run: showMenu },
  daily: { run: openDailyDeal, present: (scene) => alone() && scene.mode !== "daily" },
  help: { run: showHelp },
};

/** @type {Command[]} */
export let commands = [];

/** @param {Command} command */
const isPresent = (command) => Boolean(scene && (command.present?.(scene) ?? true));
/** @param {Command} command */
const isOffered = (command) => Boolean(scene && (command.offered?.(scene) ?? true));

/** @param {Command} command */
export function runCommand(command) {
  if (scene && isPresent(command) && isOffered(command)) command.run(scene);
}

/**
 * @param {"undo" | "replay"} command
 * @param {string} question
 * @param {string} yes
 */
async function goBack(command, question, yes) {
  const warning = await request("warning", { command });
  if (!warning || (await confirmed(question, warning, yes))) await change(command);
}

export function replay() {
  return goBack("replay", "Replay the hand?", "Replay");
}

/** @param {Scene} scene */
async function claim(scene) {
  if (await confirmed("Claim the rest?", scene.claim ?? "", "Claim")) await change("claim");
}

async function openDailyDeal() {
  const words = "This match stays saved. Only your first try at the daily deal counts.";
  if (!(await confirmed("Leave for the daily deal?", words, "Play it"))) return;
  await request("open", { key: "daily" });
}

async function toggleSound() {
  await setOption("sound", session.display.sound === "on" ? "off" : "on");
  toast(`The sound is ${session.display.sound}.`);
}

function showHelp() {
  const rows = [
    [
      "Touch",
      "Tap a card to lift it, and again to play it; or flick it up. Tap the table to put it back.",
    ],
    ["Mouse", "Click a card to play it."],
    ["Keys", "Arrows choose, and Enter or Space confirms. Digits type a bid: 0 is nil."],
    ["Hurry", "Tap the table, or press Space, while the others play. That never makes a move."],
    ...commands
      .filter(isPresent)
      .map(({ key, help }) => [key.toUpperCase(), `${help[0].toUpperCase()}${help.slice(1)}.`]),
  ];
  return new Dialog("How to play", [grid({ head: [], rows, totals: [] })], CLOSE).closed;
}

/**
 * The table alone, and on the whole screen where the browser allows that.
 * @param {boolean} on
 */
export async function setFullScreen(on) {
  document.body.classList.toggle("alone", on);
  if (on && document.fullscreenEnabled) await document.documentElement.requestFullscreen();
  else if (document.fullscreenElement) await document.exitFullscreen();
}

function showCommands() {
  const buttons = commands
    .filter((command) => !command.icon && isPresent(command))
    .map((command) => {
      const click = () => {
        dialog.element.close();
        runCommand(command);
      };
      const isMuted = command.name === "mute" && session.display.sound === "off";
      const key = html("kbd", { "aria-hidden": "true" }, command.key.toUpperCase());
      const attributes = { click, disabled: !isOffered(command) };
      return html("button", attributes, isMuted ? "Unmute" : command.label, key);
    });
  const dialog = new Dialog("More", [html("div", { class: "commands" }, ...buttons)]);
}

/** @param {Command} command */
function toolbarButton(command) {
  const { name, key, label, icon = "" } = command;
  const keys = key && { "aria-keyshortcuts": key, title: `${label} (${key.toUpperCase()})` };
  const attributes = { id: `tool-${name}`, click: () => runCommand(command), ...keys };
  const element = html("button", attributes, drawing("icons", icon), label);
  table.addEventListener("draw", () => {
    element.hidden = !isPresent(command);
    element.disabled = !isOffered(command);
  });
  return element;
}

/** @param {CommandInfo[]} listed */
export function setUpCommands(listed) {
  if (commands.length) return; // the page has reconnected
  commands = listed.map((info) => {
    const behaviour = BEHAVIOURS[info.name];
    return { ...info, ...behaviour, run: once(behaviour.run) };
  });
  const more = { name: "more", key: "", label: "More", help: "", icon: "more", run: showCommands };
  byId("tools").append(...[...commands.filter((command) => command.icon), more].map(toolbarButton));
  document.addEventListener("fullscreenchange", () => {
    if (!document.fullscreenElement) setFullScreen(false);
  });
}
