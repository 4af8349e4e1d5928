/** Where the page starts: what it does with each kind of news from the server. */

import { banner, toast } from "./announce.js";
import { setUpBack } from "./back.js";
import { offer, prompt } from "./coach.js";
import { setUpCommands } from "./commands.js";
import { connect, Refusal, request } from "./connection.js";
import { setUpControls } from "./controls.js";
import { CLOSE, closeDialogs, cover, Dialog, showPage, showView } from "./dialogs.js";
import { button, byId, html, loadDrawings } from "./dom.js";
import { drawSeats } from "./felt.js";
import { updateFriends } from "./friends.js";
import { showMenu } from "./menu.js";
import { enqueue, reset, shown } from "./pacing.js";
import {
  credentials,
  guestDisplay,
  keepHostToken,
  keepMatch,
  keepResult,
  session,
  setDisplay,
  unreadResult,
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
    location.hash = link.value.trim().split("#")[1] ?? "";
    location.reload();
  };
  return html("div", { class: "row" }, link, button("Open", open));
}

while (!(await loadDrawings())) {
  showOutage();
  await new Promise((resolve) => setTimeout(resolve, 3000));
}
setUpControls();
setUpBack();
cover.addEventListener("change", showTitle);
connect({
  welcome({ host, display, playing, commands, pacing }) {
    hasConnected = true;
    staysAtMenu = playing && !session.table && wasAtMenu();
    unread = playing ? unreadResult() : null;
    endOutage();
    closeDialogs(); // they may show a change that was lost on the way
    session.pacing = pacing;
    setUpCommands(commands);
    session.isHost = host;
    if (host) keepHostToken();
    setDisplay({ ...display, ...(host ? {} : guestDisplay()) });
    if (playing) return;
    if (session.table) showView("room");
    else showMenu();
  },
  reset({ match }) {
    if (match !== credentials().match) unread = null;
    keepMatch(match);
    keepResult(null);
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
  refused({ text }) {
    endOutage();
    closeDialogs();
    showTitlePage("", html("p", { role: "alert" }, text), linkForm());
  },
  dropped: showOutage,
  blocked({ text }) {
    outageBanner?.replaceChildren(text);
    if (hasConnected) return;
    outageBanner?.remove(); // it stays set, so that further attempts add no other
    showTitlePage("", html("p", { role: "alert" }, text));
  },
});
