/** What a record or a scorepad holds, with a way into its review for each seat. */

/** @import { RecordSummary } from "./types.js" */
import { request } from "./connection.js";
import { button, html } from "./dom.js";
import { reviewRecord } from "./review.js";
import { showTitlePage } from "./title.js";

/**
 * @param {RecordSummary} record
 * @param {(record: RecordSummary, seat: number) => unknown} review
 */
export function recordContents(record, review) {
  const seats = record.players.map((player, seat) =>
    button(`Review as ${player}`, () => review(record, seat), {
      class: seat === record.seat && "primary",
    }),
  );
  return html(
    "div",
    { class: "record" },
    html("h2", {}, record.title),
    html("p", {}, record.result),
    ...[record.rules, ...record.assumed].map((note) => html("p", { class: "note" }, note)),
    ...seats,
  );
}

/** The first page of `spades web --record`. */
export async function showRecord() {
  /** @type {RecordSummary} */
  const record = await request("record");
  showTitlePage("", recordContents(record, reviewRecord));
  await reviewRecord(record, record.seat);
}
