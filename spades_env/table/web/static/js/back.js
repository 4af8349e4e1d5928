/**
 * The browser's Back closes a sheet, then goes from the table to the menu, and only then leaves.
 *
 * The history gets an entry for each of those. Closing one by its own button leaves its entry
 * there, to be used again or skipped, because a script's `history.back()` would race with the next.
 */

import { cover, openDialogs } from "./dialogs.js";
import { byId } from "./dom.js";
import { showMenu } from "./menu.js";
import { isLinkChanged, session } from "./session.js";

const depthNow = () => history.state?.depth ?? 0;
const isAtOwnTable = () => !byId("table").hidden && !session.table;

export function setUpBack() {
  let depth = depthNow();
  cover.addEventListener("change", () => {
    const needed = openDialogs().length + Number(isAtOwnTable());
    while (depth < needed) history.pushState({ depth: ++depth }, "");
  });
  addEventListener("popstate", () => {
    if (isLinkChanged() || depthNow() === depth) return;
    if (depthNow() > depth) return history.go(depth - depthNow()); // Forward has nothing to reopen
    depth = depthNow();
    if (openDialogs().length) openDialogs().at(-1)?.close();
    else if (isAtOwnTable()) showMenu();
    else history.back();
  });
}
