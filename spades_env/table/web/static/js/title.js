/** The title that heads every page but the table. */

/** @import { Child } from "./dom.js" */
import { picture } from "./cards.js";
import { showView } from "./dialogs.js";
import { byId, html, put } from "./dom.js";
import { portrait } from "./seats.js";

/**
 * @param {string} words under the title
 * @param {Child[]} content
 */
export function showTitlePage(words, ...content) {
  const cards = ["BJ", "JD", "QH", "KS", "AS"].map((card, place) => {
    const element = picture(card);
    element.style.setProperty("--place", String(place - 2));
    return element;
  });
  const banner = html(
    "header",
    { class: "banner" },
    html("div", { class: "fan", "aria-hidden": "true" }, ...cards),
    html("h1", {}, "Spades"),
    words && html("p", { class: "note" }, words),
    html("div", { class: "company" }, ...[0, 1, 2, 3].map((seat) => portrait(seat))),
  );
  put(byId("room"), banner, html("div", {}, ...content));
  showView("room");
}
