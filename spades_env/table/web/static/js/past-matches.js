/** The page of past matches. Each can be reopened, reviewed, downloaded or deleted. */

/** @import { PastMatch } from "./types.js" */
import { request } from "./connection.js";
import { confirmed, Dialog } from "./dialogs.js";
import { button, html, saveFile } from "./dom.js";
import { choose, refreshMenu } from "./menu.js";
import { reviewPast } from "./review.js";
import { showUpload } from "./upload.js";

/** @param {string} id */
async function download(id) {
  const { name, text } = await request("download", { match: id });
  saveFile(name, new Blob([text], { type: "application/jsonl" }));
}

/** @param {PastMatch} match */
function row({ id, day, title, result, details, is_over, hands, warning }) {
  const date = new Date(day).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" });
  const remove = async () => {
    if (!(await confirmed("Delete this match?", `${title}, ${date}. ${warning}`, "Delete it")))
      return;
    await request("delete", { match: id });
    element.remove();
  };
  const element = html(
    "li",
    {},
    html(
      "h3",
      { class: result.split(" ")[0].toLowerCase() },
      result,
      html("time", { datetime: day }, date),
    ),
    html("p", { class: "note" }, `${title}. ${details}`),
    html(
      "div",
      { class: "row" },
      button(is_over ? "Open" : "Continue", () => choose(`continue:${id}`)),
      button("Review", () => reviewPast(id), { disabled: !hands }),
      button("Download", () => download(id), { disabled: !hands }),
      button("Delete", remove),
    ),
  );
  return element;
}

export async function showPastMatches() {
  const list = html("ul", { class: "matches" });
  /** @type {string | null} the last match that is listed */
  let after = null;
  const loadMore = async () => {
    /** @type {{matches: PastMatch[], is_last: boolean}} */
    const { matches, is_last } = await request("past_matches", { after });
    list.append(...matches.map(row));
    after = matches.at(-1)?.id ?? after;
    older.hidden = is_last;
  };
  const older = button("Older matches", loadMore);
  await loadMore();
  const none = html("p", { class: "no-matches" }, "The matches that you play alone are kept here.");
  const elsewhere = button("Bring a game from elsewhere", showUpload, { class: "wide" });
  await new Dialog("Past matches", [list, none, older, elsewhere]).closed;
  await refreshMenu();
}
