/** The first page of `spades web --record`: what the record holds, and a way in for each seat. */

/** @import { RecordSummary } from "./types.js" */
import { request } from "./connection.js";
import { button, html } from "./dom.js";
import { reviewRecord } from "./review.js";
import { showTitlePage } from "./title.js";

export async function showRecord() {
  /** @type {RecordSummary} */
  const record = await request("record");
  const seats = record.players.map((player, seat) =>
    button(`Review as ${player}`, () => reviewRecord(record, seat), {
      class: seat === record.seat && "primary",
    }),
  );
  showTitlePage(
    "",
    html(
      "div",
      { class: "record" },
      html("h2", {}, record.file_name),
      html("p", {}, record.result),
      html("p", { class: "note" }, record.rules),
      ...seats,
    ),
  );
  await reviewRecord(record, record.seat);
}
