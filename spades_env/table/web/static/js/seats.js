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
 * Whether the viewer plays this seat. A spectator looks on from a seat that is not theirs.
 * @param {import("./types.js").Scene} scene
 * @param {number | null} seat
 */
export function isOwn(scene, seat) {
  return seat === scene.seat && !scene.is_watched;
}

/** As a reader counts letters, so that an emoji stays whole. @param {string} name */
export function initial(name) {
  return [...new Intl.Segmenter().segment(name)][0]?.segment;
}

/**
 * A creature for the computer, and an initial for a person.
 * @param {number} seat
 * @param {{name: string, is_person: boolean}} [occupant]
 */
export function portrait(seat, occupant) {
  const face = occupant?.is_person ? initial(occupant.name) : drawing("cast", CREATURES[seat]);
  return html("span", { class: "portrait", "aria-hidden": "true" }, face);
}
