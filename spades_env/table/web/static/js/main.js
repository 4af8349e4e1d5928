/** Where the page starts: what it does with each kind of news from the server. */

import { banner, toast } from "./announce.js";
import { prompt } from "./coach.js";
import { setUpCommands } from "./commands.js";
import { connect, Refusal, request } from "./connection.js";
import { closeDialogs, showPage, showView } from "./dialogs.js";
import { button, html, loadDrawings } from "./dom.js";
import { drawSeats } from "./felt.js";
import { updateFriends } from "./friends.js";
import { setUpKeys } from "./keys.js";
import { showMenu } from "./menu.js";
import { enqueue, reset, shown } from "./pacing.js";
import { guestDisplay, keepHostToken, keepMatch, session, setDisplay } from "./session.js";
import { showTitlePage } from "./title.js";
import { scene } from "./turn.js";

/** @type {HTMLElement | null} */
let outageBanner = null;
/** @type {HTMLElement | null} */
let serverBanner = null;
let hasConnected = false;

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

while (!(await loadDrawings())) {
  showOutage();
  await new Promise((resolve) => setTimeout(resolve, 3000));
}
setUpKeys();
connect({
  welcome({ host, display, playing, commands, pacing }) {
    hasConnected = true;
    endOutage();
    closeDialogs(); // they may show a change that was lost on the way
    session.pacing = pacing;
    setUpCommands(commands);
    session.isHost = host;
    if (host) keepHostToken();
    setDisplay(host ? display : guestDisplay());
    if (playing) return;
    if (session.table) showView("room");
    else showMenu();
  },
  reset({ match }) {
    if (!session.table) keepMatch(match);
    reset();
  },
  event: ({ event }) => enqueue(event),
  friends({ friends }) {
    updateFriends(friends);
    if (scene) drawSeats(scene);
  },
  notice: ({ text }) => toast(text),
  banner({ text }) {
    serverBanner?.remove();
    serverBanner = text && banner(text);
  },
  async failure({ page }) {
    await shown();
    const retry = () => request("retry");
    prompt(page.title, { alarm: true, offer: button("Try again", retry) });
    if (await showPage(page, [{ label: "Try again", key: "Enter" }])) await retry();
  },
  refused({ text }) {
    endOutage();
    closeDialogs();
    showTitlePage("", html("p", { role: "alert" }, text));
  },
  dropped: showOutage,
  blocked({ text }) {
    outageBanner?.replaceChildren(text);
    if (hasConnected) return;
    outageBanner?.remove(); // it stays set, so that further attempts add no other
    showTitlePage("", html("p", { role: "alert" }, text));
  },
});
