/** A player's own sheet: their name, their private link, consent to research, and their data. */

/** @import { Account } from "./types.js" */
import { toast } from "./announce.js";
import { request } from "./connection.js";
import { confirmed, Dialog, withProgress } from "./dialogs.js";
import { button, html, saveFile } from "./dom.js";
import { boardName, linkToCopy, tickBox } from "./fields.js";
import { earlierLink, forgetPlayer, privateLink, session } from "./session.js";

const RESEARCH =
  "Whoever runs this site could then study and publish your past and future matches, without " +
  "your name. Somebody who played with you could still recognise you. " +
  "You can change your mind here, though not for what is published already.";
const DELETION =
  "Your matches, career, statistics, puzzles, tables and places on the board are deleted for " +
  "good, on every device. Your name is taken off matches that you played at other people's tables.";

/** @param {string} words */
const note = (words) => html("p", { class: "note" }, words);

/** The link is not shown until it is asked for, since anybody who reads it can play as you. */
function showPrivateLink() {
  const earlier = earlierLink();
  const goBack = () => location.assign(earlier ?? "");
  return new Dialog("Play on another device", [
    html(
      "p",
      {},
      "Open this link there. It is also how you get back in if this browser forgets you.",
    ),
    linkToCopy(privateLink(), "Your private link"),
    html("p", { class: "alarm" }, "Keep it to yourself: whoever has it can play as you."),
    earlier &&
      earlier !== privateLink() &&
      button("Go back to this browser's earlier player", goBack),
  ]).closed;
}

/** @param {boolean} consents */
async function setConsent(consents) {
  await request("set_consent", { consents });
  toast(consents ? "Thank you." : "Your matches will not be used.");
}

async function downloadEverything() {
  const work = (/** @type {any} */ progress) => request("download_everything", {}, progress);
  const zip = await withProgress("Your data", work, "Packing your matches…");
  if (!zip) return;
  const bytes = Uint8Array.from(atob(zip), (letter) => letter.charCodeAt(0));
  saveFile("spades-data.zip", new Blob([bytes], { type: "application/zip" }));
}

async function deleteEverything() {
  if (!(await confirmed("Delete everything?", DELETION, "Delete it all"))) return;
  await request("delete_everything");
  forgetPlayer();
}

export async function showAccount() {
  /** @type {Account} */
  const { name, consents } = await request("account");
  const dialog = new Dialog("Account", [
    html("h3", {}, "Your name on the daily board"),
    boardName(name),
    html("h3", {}, "Research"),
    tickBox("consent", "My matches may be used for research", consents, setConsent),
    note(RESEARCH),
    html("h3", {}, "Your data"),
    note("There is no password. The site knows you by a secret that this browser keeps."),
    button("Play on another device", showPrivateLink),
    button("Download everything", downloadEverything),
    !session.isHost && button("Delete everything", deleteEverything),
  ]);
  dialog.body.classList.add("stack");
  return dialog.closed;
}
