/** What the page does for each command. The server lists their keys, labels and help. */

/** @import { CommandInfo, Scene, Trick } from "./types.js" */
import { picture } from "./cards.js";
import { change, request } from "./connection.js";
import { Dialog, grid, showPage } from "./dialogs.js";
import { byId, drawing, html } from "./dom.js";
import { showPlayers } from "./friends.js";
import { showMenu } from "./menu.js";
import { showOptions } from "./options.js";
import { lastTrick } from "./pacing.js";
import { scorecard } from "./results.js";
import { review } from "./review.js";
import { session } from "./session.js";
import { hint, isAsked, scene, table } from "./turn.js";

/**
 * @typedef {object} Behaviour
 * @property {() => unknown} run
 * @property {string} [icon] puts it on the toolbar
 * @property {(scene: Scene) => boolean} [offered] whether it can be done now
 * @property {() => boolean} [present] whether this table has it at all
 */
/** @typedef {CommandInfo & Behaviour} Command */

/** @param {string} what */
const can = (what) => (/** @type {Scene} */ scene) => scene.can.includes(what);
const alone = () => !session.friends;
const people = () => scene?.seats.filter((seat) => seat.is_person).length ?? 1;
const coached = () => people() === 1 && !session.friends?.hidden;

/** @type {Record<string, Behaviour>} by the command's name */
const BEHAVIOURS = {
  hint: { icon: "hint", run: hint, offered: (s) => isAsked() && can("hint")(s), present: coached },
  undo: { icon: "undo", run: () => change("undo"), offered: can("undo"), present: alone },
  players: { icon: "players", run: showPlayers, present: () => !alone() },
  last: { icon: "last", run: showLastTrick, offered: can("last") },
  score: { icon: "score", run: scorecard },
  claim: { run: () => change("claim"), offered: (s) => isAsked() && s.claim !== null },
  review: { run: () => review(), offered: can("review") },
  replay: { run: () => change("replay"), offered: can("replay"), present: alone },
  rules: { run: async () => showPage(await request("page", { name: "rules" })) },
  options: { run: showOptions },
  full: { run: () => setFullScreen(!document.body.classList.contains("alone")) },
  new: { run: showMenu, present: () => session.isHost },
  daily: { run: () => request("open", { key: "daily" }), present: alone },
  help: { run: showHelp },
};

/** @type {Command[]} */
export let commands = [];

/** @param {Command} command */
export const isPresent = (command) => command.present?.() ?? true;
/** @param {Command} command */
const isOffered = (command) => Boolean(scene && (command.offered?.(scene) ?? true));

async function showLastTrick() {
  /** @type {Trick} */
  const trick = lastTrick ?? (await request("last"));
  const plays = trick.plays.map(({ seat, card }) =>
    html(
      "figure",
      { class: seat === trick.taker && "taker" },
      picture(card),
      html("figcaption", {}, scene?.seats[seat].name),
    ),
  );
  const taker = html("p", {}, `${scene?.seats[trick.taker].name} took it.`);
  const content = [html("div", { class: "plays" }, ...plays), taker];
  new Dialog("Last trick", content, [{ label: "Close", key: "Enter" }]);
}

function showHelp() {
  const rows = [
    ["Touch", "Tap a card to lift it, then tap again or flick it up. Tap a bid, then confirm it."],
    ["Mouse", "Click a card to play it."],
    ["Keys", "Arrows choose, and Enter or Space confirms. Digits type a bid: 0 is nil."],
    ["Hurry", "Tap the table, or press any key, while the others play."],
    ...commands
      .filter(isPresent)
      .map(({ key, help }) => [key.toUpperCase(), `${help[0].toUpperCase()}${help.slice(1)}.`]),
  ];
  new Dialog(
    "How to play",
    [grid({ head: [], rows, groups: [] })],
    [{ label: "Close", key: "Enter" }],
  );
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

function showMore() {
  const buttons = commands
    .filter((command) => !command.icon && isPresent(command))
    .map((command) => {
      const click = () => {
        dialog.element.close();
        command.run();
      };
      const key = html("kbd", { "aria-hidden": "true" }, command.key.toUpperCase());
      return html("button", { click, disabled: !isOffered(command) }, command.label, key);
    });
  const dialog = new Dialog("More", [html("div", { class: "commands" }, ...buttons)]);
}

/** @param {Command} command */
function toolbarButton(command) {
  const { key, label, icon = "", run } = command;
  const keys = key && { "aria-keyshortcuts": key, title: `${label} (${key.toUpperCase()})` };
  const element = html("button", { click: () => run(), ...keys }, drawing("icons", icon), label);
  table.addEventListener("draw", () => {
    element.hidden = !isPresent(command);
    element.disabled = !isOffered(command);
  });
  return element;
}

/** @param {CommandInfo[]} listed */
export function setUpCommands(listed) {
  if (commands.length) return; // the page has reconnected
  commands = listed.map((info) => ({ ...info, ...BEHAVIOURS[info.name] }));
  const more = { name: "more", key: "", label: "More", help: "", icon: "more", run: showMore };
  byId("tools").append(...[...commands.filter((command) => command.icon), more].map(toolbarButton));
  document.addEventListener("fullscreenchange", () => {
    if (!document.fullscreenElement) setFullScreen(false);
  });
}
