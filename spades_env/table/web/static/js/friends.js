/** A table of friends: the page of seats, and what interrupts a match there. */

/** @import { Friends, SeatRequest } from "./types.js" */
import { banner, toast } from "./announce.js";
import { offer } from "./coach.js";
import { request } from "./connection.js";
import { closeDialogs, confirmed, Dialog, showView } from "./dialogs.js";
import { button, byId, html, put } from "./dom.js";
import { linkToCopy, tickBox } from "./fields.js";
import { select, showOptions } from "./options.js";
import { leave, nameField, partnerships } from "./places.js";
import { session, visit } from "./session.js";
import { input, scene } from "./turn.js";

const WARNING_SECONDS = 20;

/** @type {Dialog | null} */
let players = null;
/** @type {Dialog | null} tells a person that a bot has taken over */
let idleNotice = null;
/** @type {Map<string, Dialog>} the owner's open questions, by the code of each request */
const questions = new Map();
let countdown = 0;
/** @type {HTMLElement | null} */
let countdownBanner = null;

// The page of seats

/** @param {Friends} friends */
function showInvitation(friends) {
  const local =
    "Only this computer can open the link. For friends, start with: spades web --host 0.0.0.0";
  new Dialog("Invite friends", [
    linkToCopy(friends.link, "The link"),
    friends.reachable
      ? html("img", { class: "code", src: friends.qr_code, alt: "The link as a QR code" })
      : html("p", { class: "alarm" }, local),
  ]);
}

async function closeTable() {
  const words = "Its link will stop working. Its matches stay stored.";
  if (!(await confirmed("Close this table?", words, "Close the table"))) return;
  await request("close_table");
  visit("");
}

async function stopMatch() {
  const words = "Nobody wins it, and everybody goes back to the seats.";
  if (await confirmed("Stop the match?", words, "Stop it")) await request("stop_match");
}

/** @param {Friends} friends */
async function start({ places }) {
  const missing = places.filter((place) => place.away || place.is_replaced).map((p) => p.name);
  if (missing.length) {
    const words = `A bot will play for ${new Intl.ListFormat("en").format(missing)} until they are back.`;
    if (!(await confirmed("Start without them?", words, "Start"))) return;
  }
  await request("begin");
}

/** @param {Friends} friends */
function showTableSettings({ timers, timer, hidden, playing, has_removed }) {
  const values = timers.map((seconds) => ({
    value: String(seconds),
    label: seconds ? `${seconds} seconds` : "Off",
  }));
  const setTimer = (/** @type {string} */ value) =>
    request("set_timer", { seconds: Number(value) });
  const hide = (/** @type {boolean} */ hidden) => request("hide", { hidden });
  const readmit = () => request("readmit").then(() => toast("They can open the link again."));
  const list = select(values, String(timer), setTimer, { id: "timer" });
  const dialog = new Dialog("This table", [
    html("label", { class: "row" }, html("span", { class: "grow" }, "Turn timer"), list),
    html(
      "p",
      { class: "note" },
      "A bot plays for whoever keeps the others waiting, until they are back.",
    ),
    !playing && tickBox("hide", "Hide which bot sits where", hidden, hide),
    playing ? button("Stop the match", stopMatch) : button("Rules", showOptions, { id: "rules" }),
    has_removed && button("Let removed people back in", readmit),
    button("Close the table", closeTable),
  ]);
  dialog.body.classList.add("stack");
}

/** @param {Friends} friends */
function guidance({ playing, seat, has_played, places }) {
  if (playing) return "A match is being played.";
  if (seat === null) return "Type your name, and take a seat.";
  if (places[seat].is_ready) return "Waiting for the others to ask for a rematch.";
  return has_played || session.isOwner ? "" : "The table's owner will start the match.";
}

/** The one thing that most people want next. @param {Friends} friends */
function mainButton(friends) {
  const main = { class: "primary grow" };
  if (friends.playing) {
    return button(
      friends.seat === null ? "Watch" : "Back to the table",
      () => showView("table"),
      main,
    );
  }
  if (session.isOwner) return button("Start", () => start(friends), { id: "start", ...main });
  if (!friends.has_played || friends.seat === null) return null;
  const disabled = friends.places[friends.seat].is_ready;
  return button("Rematch", askForRematch, { ...main, disabled });
}

/** @param {Friends} friends */
export function showSeating(friends) {
  const focused = document.activeElement?.id;
  const timer = friends.timer ? ` Turn timer: ${friends.timer} seconds.` : "";
  const small = (/** @type {string} */ label, /** @type {() => unknown} */ run) =>
    button(label, run, { id: `seats-${label.toLowerCase()}`, class: "grow" });
  if (friends.seat === null) nameField.value ||= friends.name;
  else if (focused !== "name") nameField.value = friends.places[friends.seat].name;
  put(
    byId("room"),
    html(
      "header",
      {},
      html("h1", {}, friends.playing ? "The table" : "Take a seat"),
      html("p", { class: "note" }, `Rules: ${friends.rules}.${timer} ${guidance(friends)}`),
      !friends.playing && nameField,
      session.isOwner && button("Invite friends", () => showInvitation(friends), { id: "invite" }),
    ),
    html("div", { class: "places" }, ...partnerships(friends)),
    html(
      "div",
      {},
      html(
        "div",
        { class: "row" },
        session.isPlayer && small("Menu", () => visit("")),
        session.isOwner && small("Settings", () => showTableSettings(friends)),
        !friends.playing && canSay() && small("Say…", showPhrases),
        friends.seat !== null && small("Leave", leave),
      ),
      mainButton(friends),
    ),
  );
  showView("room");
  if (focused) document.getElementById(focused)?.focus();
}

// During a match, and after it

/** @param {Friends} friends */
function playersContent(friends) {
  const last = html(
    "div",
    { class: "row" },
    session.isOwner && button("Settings", () => showTableSettings(friends), { class: "grow" }),
    friends.seat !== null && button("Leave", leave, { class: "grow" }),
  );
  return [...partnerships(friends, "players-"), last];
}

export function showPlayers() {
  if (!session.friends) return;
  players = new Dialog("Players", playersContent(session.friends));
  players.body.classList.add("stack");
}

/** If it is the last tap that was needed, the next match has begun by the time of the reply. */
export async function askForRematch() {
  await request("rematch");
  closeDialogs();
  if (session.friends && !session.friends.playing) showSeating(session.friends);
}

export function backToSeats() {
  closeDialogs();
  if (session.friends) showSeating(session.friends);
}

/** Whether this page has a seat, and another person to say something to. */
export function canSay() {
  const { seat, places } = session.friends ?? { seat: null, places: [] };
  return seat !== null && places.filter((place) => place.is_person).length > 1;
}

export function showPhrases() {
  const say = (/** @type {string} */ phrase) => {
    dialog.element.close();
    return request("say", { phrase });
  };
  const buttons = (session.friends?.phrases ?? []).map((phrase) =>
    button(phrase, () => say(phrase)),
  );
  const dialog = new Dialog("Say", [html("div", { class: "phrases" }, ...buttons)]);
  return dialog.closed;
}

/** @param {number | null} seconds until a bot takes this page's place, if the timer is running */
export function showTimer(seconds) {
  clearInterval(countdown);
  countdownBanner?.remove();
  countdownBanner = null;
  if (seconds === null) return;
  const end = Date.now() + 1000 * seconds;
  countdown = setInterval(() => {
    const left = Math.max(Math.ceil((end - Date.now()) / 1000), 0);
    if (left > WARNING_SECONDS) return;
    countdownBanner ??= banner("Seconds until a bot plays for you: ");
    countdownBanner.dataset.seconds = String(left); // not text, which would be read out each second
  }, 250);
}

const sitDown = button("Sit down again", () => request("come_back"), { class: "primary" });
const askForSeat = button("Is it your seat?", showPlayers);

/** Beside the table: the way back in, for somebody who is only looking on. */
function offerSeat() {
  const { friends } = session;
  if (!friends?.playing || !scene) return;
  if (friends.absence || friends.seat === null) {
    byId("coach").dataset.match = friends.absence ? "A bot plays for you" : "You are watching";
  }
  if (friends.absence) offer(sitDown);
  else if (friends.seat === null) offer(friends.places.some((p) => p.may_be_own) && askForSeat);
}
byId("table").addEventListener("draw", offerSeat);

/** @param {Friends} friends */
function followAbsence({ absence, playing }) {
  const isIdle = absence === "idle" && playing;
  if (isIdle && !idleNotice) {
    const back = { label: "I'm back", key: "Enter", run: () => request("come_back") };
    input.interrupt();
    idleNotice = new Dialog(
      "A bot is playing for you",
      [html("p", {}, "Your seat is kept.")],
      [back],
    );
  } else if (!isIdle) {
    idleNotice?.element.close();
    idleNotice = null;
  }
}

/**
 * @param {SeatRequest} asked
 * @param {string} person
 */
async function askOwner({ code }, person) {
  const words =
    `Somebody is asking for ${person}'s seat from another device, and would see its cards. ` +
    `Their page shows the code ${code}.`;
  const actions = [
    { label: "Give it", key: "y" },
    { label: "No", key: "Enter" },
  ];
  input.interrupt();
  const dialog = new Dialog(`Is this ${person}?`, [html("p", {}, words)], actions);
  dialog.element.classList.add("notice");
  questions.set(code, dialog);
  const agreed = (await dialog.closed) === "y";
  if (questions.delete(code)) await request("answer_request", { code, agreed });
}

/** @param {Friends} friends */
function followRequests({ requests, places }) {
  for (const [code, dialog] of questions) {
    if (requests.some((asked) => asked.code === code)) continue;
    questions.delete(code);
    dialog.element.close();
  }
  // One at a time, so that a spectator cannot bury the owner's table in them.
  if (!questions.size && requests.length) askOwner(requests[0], places[requests[0].seat].name);
}

/** @param {Friends} friends */
export function updateFriends(friends) {
  friends.places.forEach(({ name, is_replaced }, seat) => {
    const wasPlaying = session.friends?.playing && !session.friends.places[seat].is_replaced;
    if (wasPlaying && is_replaced && seat !== friends.seat) toast(`A bot now plays for ${name}.`);
  });
  session.friends = friends;
  if (players?.element.open) put(players.body, ...playersContent(friends));
  if (byId("table").hidden) showSeating(friends);
  offerSeat();
  followAbsence(friends);
  followRequests(friends);
}
