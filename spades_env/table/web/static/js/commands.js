/** All that can be done at the table besides moving: one list, for the toolbar, More and the keys. */

/** @import { Scene, Trick } from "./types.js" */
import { picture } from "./cards.js";
import { change, request } from "./connection.js";
import { byId, drawing, html } from "./dom.js";
import { lastTrick } from "./flow.js";
import { showMenu } from "./menu.js";
import { showOptions } from "./options.js";
import { scorecard } from "./results.js";
import { review } from "./review.js";
import { showPlayers } from "./seating.js";
import { session } from "./session.js";
import { grid, Sheet, showPage } from "./sheets.js";
import { hint, isAsked, scene, table } from "./turn.js";

/**
 * @typedef {object} Command
 * @property {string} key
 * @property {string} label
 * @property {() => unknown} run
 * @property {string} [icon] puts it on the toolbar
 * @property {(scene: Scene) => boolean} [offered] whether it can be done now
 * @property {() => boolean} [present] whether this table has it at all
 */

/** @param {string} what */
const can = (what) => (/** @type {Scene} */ scene) => scene.can.includes(what);
const alone = () => !session.party;
const coached = () => (scene?.seats.filter((seat) => seat.is_person).length ?? 1) === 1;

/** @type {Command[]} */
export const COMMANDS = [
  {
    key: "h",
    label: "Hint",
    icon: "hint",
    run: hint,
    offered: (s) => isAsked() && can("hint")(s),
    present: coached,
  },
  {
    key: "u",
    label: "Undo",
    icon: "undo",
    run: () => change("undo"),
    offered: can("undo"),
    present: alone,
  },
  { key: "w", label: "Players", icon: "players", run: showPlayers, present: () => !alone() },
  { key: "l", label: "Last trick", icon: "last", run: showLastTrick, offered: can("last") },
  { key: "s", label: "Scores", icon: "score", run: scorecard },
  {
    key: "c",
    label: "Claim the rest",
    run: () => change("claim"),
    offered: (s) => isAsked() && s.claim !== null,
  },
  { key: "v", label: "Review", run: () => review(), offered: can("review") },
  {
    key: "p",
    label: "Replay the hand",
    run: () => change("replay"),
    offered: can("replay"),
    present: alone,
  },
  { key: "r", label: "Rules", run: async () => showPage(await request("page", { name: "rules" })) },
  { key: "o", label: "Options", run: showOptions },
  {
    key: "f",
    label: "Full screen",
    run: () => standAlone(!document.body.classList.contains("alone")),
  },
  { key: "t", label: "Daily deal", run: () => request("open", { key: "daily" }), present: alone },
  { key: "n", label: "New game", run: showMenu, present: () => session.isHost },
  { key: "?", label: "How to play", run: showHelp },
];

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
  new Sheet("Last trick", content, [{ label: "Close", key: "Enter" }]);
}

function showHelp() {
  const rows = [
    ["Touch", "Tap a card to lift it, then tap again or flick it up. Tap a bid, then confirm it."],
    ["Mouse", "Click a card to play it."],
    ["Keys", "Arrows choose, and Enter or Space confirms. Digits type a bid: 0 is nil."],
    ["Hurry", "Tap the table, or press any key, while the others play."],
    ...COMMANDS.filter(isPresent).map(({ key, label }) => [key.toUpperCase(), label]),
  ];
  new Sheet(
    "How to play",
    [grid({ head: [], rows, groups: [] })],
    [{ label: "Close", key: "Enter" }],
  );
}

/**
 * The table alone, and on the whole screen where the browser allows that.
 * @param {boolean} on
 */
export async function standAlone(on) {
  document.body.classList.toggle("alone", on);
  if (on && document.fullscreenEnabled) await document.documentElement.requestFullscreen();
  else if (document.fullscreenElement) await document.exitFullscreen();
}

function showMore() {
  const buttons = COMMANDS.filter((command) => !command.icon && isPresent(command)).map(
    (command) => {
      const click = () => {
        sheet.dialog.close();
        command.run();
      };
      const key = html("kbd", { "aria-hidden": "true" }, command.key.toUpperCase());
      return html("button", { click, disabled: !isOffered(command) }, command.label, key);
    },
  );
  const sheet = new Sheet("More", [html("div", { class: "commands" }, ...buttons)]);
}

/** @param {Command} command */
function tool(command) {
  const { key, label, icon = "", run } = command;
  const keys = key && { "aria-keyshortcuts": key, title: `${label} (${key.toUpperCase()})` };
  const element = html("button", { click: () => run(), ...keys }, drawing("icons", icon), label);
  table.addEventListener("draw", () => {
    element.hidden = !isPresent(command);
    element.disabled = !isOffered(command);
  });
  return element;
}

export function setUpTools() {
  const more = { key: "", label: "More", icon: "more", run: showMore };
  byId("tools").append(...[...COMMANDS.filter((command) => command.icon), more].map(tool));
  document.addEventListener("fullscreenchange", () => {
    if (!document.fullscreenElement) standAlone(false);
  });
}
