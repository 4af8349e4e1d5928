/** The chance of winning through a match, with the mistakes marked on it. */

/** @import { Chance, Mark } from "./types.js" */
import { html, svg } from "./dom.js";
import { percent } from "./percent.js";

/** @typedef {{hand: number, place: number}} Moment */

const MOVES = 55; // from the first to the last of a hand with no exchange

/**
 * @param {{chances: Chance[], marks: Mark[], hands: number, now: Moment, side: string}} match
 * @param {(moment: Moment) => void} jump
 */
export function plot({ chances, marks, hands, now, side }, jump) {
  /** In hundredths of the width. @param {Moment} moment */
  const x = ({ hand, place }) => Math.min((100 * (hand + Math.min(place / MOVES, 1))) / hands, 100);
  /** @param {Moment} moment */
  const chanceAt = (moment) =>
    (chances.filter((c) => x(c) <= x(moment)).at(-1) ?? chances[0])?.chance;
  const y = (chance = 0.5) => 96 - 92 * chance;
  const upright = (/** @type {number} */ at, kind = "") =>
    svg("line", { class: kind, x1: `${at}%`, x2: `${at}%`, y1: 0, y2: "100%" });

  const points = chances.map((point) => `${x(point)},${y(point.chance)}`).join(" ");
  const beforeHands = chances.filter(({ place }) => !place).map(({ chance }) => percent(chance));
  const figure = svg(
    "svg",
    {
      role: "img",
      "aria-label": `The chance of winning before each hand: ${beforeHands.join(", ")}`,
    },
    ...Array.from({ length: hands }, (_, hand) => upright(x({ hand, place: 0 }))),
    svg("line", { x1: 0, x2: "100%", y1: "50%", y2: "50%", "stroke-dasharray": "3 4" }),
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      svg("polygon", { points: `0,50 ${points} 100,50` }),
      svg("polyline", { points }),
    ),
    ...["100%", "50%", "0%"].map((label, row) =>
      svg("text", { x: 3, y: `${50 * row}%`, dy: [12, -3, -3][row] }, label),
    ),
    upright(x(now), "now"),
    ...marks.map((mark) => svg("circle", { cx: `${x(mark)}%`, cy: `${y(chanceAt(mark))}%`, r: 4 })),
  );
  figure.addEventListener("click", (event) => {
    const box = figure.getBoundingClientRect();
    const along = Math.min((event.clientX - box.x) / box.width, 0.999) * hands;
    jump({ hand: Math.floor(along), place: Math.floor((along % 1) * MOVES) });
  });
  const chance = chanceAt(now);
  const caption = `${side}, chance to win the match: ${chance === undefined ? "…" : percent(chance)}`;
  return [html("p", { class: "note" }, caption), figure];
}
