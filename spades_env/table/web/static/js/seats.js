/** Where a seat is on the screen, and whose face it has. */

import { drawing, html } from "./dom.js";

/** By seat. The server gives them their names. */
const CREATURES = ["toad", "fox", "owl", "badger"];
const COMPASS = ["south", "west", "north", "east"];

/**
 * Everybody sees their own seat at the bottom.
 * @param {number} seat
 * @param {number} viewer
 */
export function compass(seat, viewer) {
  return COMPASS[(seat - viewer + 4) % 4];
}

/**
 * @param {number} seat
 * @param {number} viewer
 */
export function teamClass(seat, viewer) {
  return seat % 2 === viewer % 2 ? "ours" : "theirs";
}

/**
 * A creature for the computer, and an initial for a person.
 * @param {number} seat
 * @param {{name: string, is_person: boolean}} [occupant]
 */
export function portrait(seat, occupant) {
  const face = occupant?.is_person ? [...occupant.name][0] : drawing("cast", CREATURES[seat]);
  return html("span", { class: "portrait", "aria-hidden": "true" }, face);
}
