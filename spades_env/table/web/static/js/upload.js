/** The review of a game that was played elsewhere: a scorepad or a record, pasted or uploaded. */

/** @import { RecordSummary } from "./types.js" */
import { request } from "./connection.js";
import { Dialog, showingRefusal, withProgress } from "./dialogs.js";
import { button, html } from "./dom.js";
import { recordContents } from "./record.js";
import { reviewUpload } from "./review.js";

const PART_BYTES = 1200; // In Base64, it fits in one message.
const DRAFT = "scorepad"; // in sessionStorage
const LONGEST_DRAFT = 100_000;
const EXAMPLE = `Players: Ada, Bo, Cy, Di

Hand 1
Dealer: Di
Bids: 3 nil 4 4
AH 2H 5H 9H
KH 3H 10H 2S
…`;

/**
 * The server checks the size as the first part arrives, and decodes the bytes.
 * @param {Blob} file
 * @param {string} name
 * @returns {Promise<RecordSummary>}
 */
async function send(file, name) {
  let start = 0;
  do {
    const bytes = new Uint8Array(await file.slice(start, start + PART_BYTES).arrayBuffer());
    await request("upload", { size: file.size, start, part: btoa(String.fromCharCode(...bytes)) });
    start += PART_BYTES;
  } while (start < file.size);
  return request("open_upload", { name });
}

/** @param {Blob} file @param {string} name */
function open(file, name) {
  return showingRefusal(async () => {
    const record = await withProgress("Reading", () => send(file, name), "Checking every card…");
    if (record) new Dialog("Whose game?", [recordContents(record, reviewUpload)]);
  });
}

export function showUpload() {
  const words = { placeholder: EXAMPLE, "aria-label": "A scorepad or a record" };
  const text = html("textarea", { rows: 9, autocapitalize: "off", spellcheck: "false", ...words });
  text.value = sessionStorage.getItem(DRAFT) ?? "";
  text.addEventListener("input", () => {
    if (text.value.length <= LONGEST_DRAFT) sessionStorage.setItem(DRAFT, text.value);
  });
  const chooser = html("input", { type: "file", hidden: true });
  chooser.addEventListener("change", async () => {
    const file = chooser.files?.[0];
    if (file) await open(file, file.name);
    chooser.value = ""; // so that the same file can be chosen again, once it is mended
  });
  const help =
    "Paste a scorepad or a record. A scorepad has the players clockwise, and then each hand's " +
    "dealer, its bids from the dealer's left, and all 13 tricks in the order played.";
  const choose = button("Or choose a file", () => chooser.click(), { class: "wide" });
  const review = () => open(new Blob([text.value]), "the text");
  return new Dialog(
    "Review a whole game",
    [html("p", { class: "note" }, help), text, choose, chooser],
    [{ label: "Review", key: "Enter", run: review }],
  ).closed;
}
