/** Where the page starts: what it does with each kind of news from the server. */

import { showFront } from "./banner.js";
import { prompt } from "./coach.js";
import { setUpTools } from "./commands.js";
import { connect, Dropped, Refusal, request } from "./connection.js";
import { button, html } from "./dom.js";
import { drawSeats } from "./felt.js";
import { enqueue, reset, shown } from "./flow.js";
import { setUpKeys } from "./keys.js";
import { showMenu } from "./menu.js";
import { updateParty } from "./seating.js";
import { guestDisplay, session, setDisplay } from "./session.js";
import { closeSheets, showPage, showView } from "./sheets.js";
import { banner, toast } from "./speech.js";
import { scene } from "./turn.js";

/** @type {HTMLElement | null} */
let outage = null;
/** @type {HTMLElement | null} */
let standing = null;

// A refusal reaches the player in the same way, whichever button it came from.
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) toast(event.reason.message);
  if (event.reason instanceof Refusal || event.reason instanceof Dropped) event.preventDefault();
});

function endOutage() {
  outage?.remove();
  outage = null;
}

setUpTools();
setUpKeys();
connect({
  welcome({ host, display, playing }) {
    endOutage();
    session.isHost = host;
    setDisplay(host ? display : guestDisplay());
    if (playing) return;
    if (session.table) showView("room");
    else showMenu();
  },
  reset,
  event: ({ event }) => enqueue(event),
  party({ party }) {
    updateParty(party);
    if (scene) drawSeats(scene);
  },
  notice: ({ text }) => toast(text),
  banner({ text }) {
    standing?.remove();
    standing = text && banner(text);
  },
  async failure({ page }) {
    await shown();
    const retry = () => request("retry");
    prompt(page.title, { alarm: true, offer: button("Try again", retry) });
    if (await showPage(page, [{ label: "Try again", key: "Enter" }])) await retry();
  },
  refused({ text }) {
    endOutage();
    closeSheets();
    showFront("", html("p", { role: "alert" }, text));
  },
  dropped() {
    outage ??= banner("The table cannot be reached. Trying again…");
  },
});
