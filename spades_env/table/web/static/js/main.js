/** Where the page starts: what it does with each kind of news from the server. */

import { banner, toast } from "./announce.js";
import { setUpBack } from "./back.js";
import { offer, prompt } from "./coach.js";
import { setUpCommands } from "./commands.js";
import { connect, Refusal, request } from "./connection.js";
import { setUpControls } from "./controls.js";
import { CLOSE, closeDialogs, cover, Dialog, isCovered, showPage, showView } from "./dialogs.js";
import { button, byId, html, loadDrawings } from "./dom.js";
import { drawSeats } from "./felt.js";
import { showSeating, showTimer, updateFriends } from "./friends.js";
import { showMenu } from "./menu.js";
import { enqueue, expectMatch, reset, shown } from "./pacing.js";
import { showRecord } from "./record.js";
import {
  credentials,
  guestDisplay,
  keepLinkTokens,
  keepMatch,
  keepResult,
  session,
  setDisplay,
  unreadResult,
  visit,
  wasAtMenu,
} from "./session.js";
import { showTitlePage } from "./title.js";
import { input, scene, showTitle } from "./turn.js";

const LONGEST_TOAST = 100; // characters. A longer one would cover cards on a phone

/** @type {HTMLElement | null} */
let outageBanner = null;
/** @type {HTMLElement | null} */
let serverBanner = null;
let hasConnected = false;
/** @type {import("./types.js").TableEvent | null} a result that was open before a refresh */
let unread = null;
/** Whether the first page was showing before a refresh or a lost connection. */
let staysAtMenu = false;

// A refusal reaches the player in the same way, whichever button it came from.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  toast(event.reason.message);
  event.preventDefault();
});

function showOutage() {
  outageBanner ??= banner("The table cannot be reached. Trying again…");
}

function endOutage() {
  outageBanner?.remove();
  outageBanner = null;
}

/** On an iPhone's home screen the page has no address bar, and none of Safari's tokens. */
function linkForm() {
  const link = html("input", { type: "url", placeholder: "Paste a link", "aria-label": "A link" });
  const open = () => {
    const tokens = link.value.trim().split("#")[1];
    if (!tokens) return toast("That is not a whole link: it has no # in it.");
    location.hash = tokens;
    location.reload();
  };
  return html("div", { class: "row" }, link, button("Open", open));
}

/** @param {boolean} isPlayer */
function wayOn(isPlayer) {
  const hasElsewhere = session.table ? isPlayer : location.hash.length > 1;
  if (hasElsewhere) return button("Go to the first page", goHome, { class: "primary" });
  if (session.table) return null; // a private table's guest needs a new link
  const isDeleted = isPlayer && !localStorage.getItem("player");
  return button(isDeleted ? "Start afresh" : "Try again", () => location.reload());
}

function goHome() {
  visit("");
  location.reload();
}

while (!(await loadDrawings())) {
  showOutage();
  await new Promise((resolve) => setTimeout(resolve, 3000));
}
setUpControls();
setUpBack();
cover.addEventListener("change", showTitle);
connect({
  welcome({ host, player, owner, display, playing, record, commands, pacing }) {
    hasConnected = true;
    staysAtMenu = playing && !session.table && wasAtMenu();
    unread = playing ? unreadResult() : null;
    endOutage();
    closeDialogs(); // they may show a change that was lost on the way
    session.pacing = pacing;
    setUpCommands(commands);
    Object.assign(session, { isHost: host, isPlayer: player, isOwner: owner });
    const aboutLink = keepLinkTokens();
    if (aboutLink) toast(aboutLink);
    setDisplay({ ...display, ...(player ? {} : guestDisplay()) });
    if (playing) return;
    if (record) showRecord();
    else if (session.table) showView("room");
    else showMenu();
  },
  reset({ match }) {
    const isAnother = match !== credentials().match;
    if (isAnother) unread = null;
    keepMatch(match);
    keepResult(null);
    expectMatch(match);
    // A friend may still be at the last match's result or review. The new one waits its turn.
    if (isAnother && session.friends?.seat != null && !byId("table").hidden) {
      const isAwaited = isCovered() && !session.friends.absence;
      if (isAwaited) toast("The next match has begun. Close this to join it.");
      return;
    }
    reset();
    closeDialogs();
    if (staysAtMenu) showMenu();
    else showView("table");
    staysAtMenu = false;
  },
  event({ event }) {
    const isNext = unread?.scene.hand_number === event.scene.hand_number - 1;
    if (unread && isNext && event.kind === "deal") enqueue(unread);
    unread = null;
    enqueue(event);
  },
  deleted() {
    if (!byId("table").hidden) toast("This match has been deleted in another tab.");
    showMenu();
  },
  friends({ friends }) {
    updateFriends(friends);
    if (scene) drawSeats(scene);
  },
  timer: ({ seconds }) => showTimer(seconds),
  phrase: ({ name, phrase }) => toast(`\u2068${name}\u2069: ${phrase}`),
  stopped() {
    reset();
    closeDialogs();
    toast("The table's owner has stopped the match.");
    if (session.friends) showSeating(session.friends);
  },
  notice({ text }) {
    if (text.length <= LONGEST_TOAST) return toast(text);
    input.interrupt();
    new Dialog("Please note", [html("p", {}, text)], CLOSE).element.classList.add("notice");
  },
  banner({ text }) {
    serverBanner?.remove();
    serverBanner = text && banner(text);
  },
  async failure({ page }) {
    await shown();
    const retry = () => request("retry");
    prompt(page.title, { alarm: true });
    offer(button("Try again", retry));
    input.interrupt();
    if (await showPage(page, [{ label: "Try again", key: "Enter" }])) await retry();
  },
  refused({ text, is_player }) {
    endOutage();
    showTimer(null);
    closeDialogs();
    showTitlePage("", html("p", { role: "alert" }, text), wayOn(is_player), linkForm());
  },
  dropped: showOutage,
  blocked({ text }) {
    outageBanner?.replaceChildren(text);
    if (hasConnected) return;
    outageBanner?.remove(); // it stays set, so that further attempts add no other
    showTitlePage("", html("p", { role: "alert" }, text));
  },
});
