/** The scoreboard: both sides, the target, and the meter of the four bids against thirteen. */

/** @import { Scene } from "./types.js" */
import { byId, html, put } from "./dom.js";
import { initial, teamClass } from "./seats.js";

const TRICKS = 13;

/**
 * @param {Scene} scene
 * @param {number} seat
 */
function shortName(scene, seat) {
  if (scene.is_watched)
    return `${initial(scene.seats[seat].name)}+${initial(scene.seats[seat + 2].name)}`;
  return seat === scene.seat ? "Us" : "Them";
}

/**
 * @param {Scene} scene
 * @param {number} seat
 */
function score(scene, seat) {
  const side = scene.sides[seat % 2];
  const bags = `${side.bags} ${side.bags === 1 ? "bag" : "bags"}`;
  return html(
    "section",
    { class: `score ${teamClass(seat, scene.seat)}` },
    html("h2", {}, html("span", {}, side.name), html("abbr", {}, shortName(scene, seat))),
    html("strong", {}, String(side.score).replace("-", "−")),
    html(
      "span",
      { class: "detail" },
      side.contract > 0 && html("span", {}, `${side.tricks} of ${side.contract}`),
      side.bags !== null && html("span", { class: side.bag_alarm && "alarm" }, bags),
    ),
  );
}

/** @param {Scene} scene */
function meter({ bid_total: total, outlook, target }) {
  const goal = html("b", {}, `To ${target}`);
  if (total === null) return html("div", { class: "meter" }, goal, outlook);
  const notches = Array.from({ length: TRICKS }, (_, n) =>
    html("i", { class: n < total && "bid" }),
  );
  return html(
    "div",
    { class: total > TRICKS ? "meter over" : "meter" },
    html("span", {}, goal, ` · ${total} bid`),
    html("span", { class: "notches" }, ...notches),
    html("span", {}, outlook),
  );
}

/** @param {Scene} scene */
export function drawBoard(scene) {
  put(byId("board"), score(scene, scene.seat), meter(scene), score(scene, scene.seat + 1));
}
