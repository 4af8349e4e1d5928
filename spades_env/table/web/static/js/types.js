/** What the server sends. Most are the table's Python dataclasses of the same names. */

/** @typedef {{seat: number, card: string}} Play */
/** @typedef {{card: string, action: number, suit: number, illegal_reason: string | null}} HeldCard */
/** @typedef {{action: number, name: string}} LegalMove */

/**
 * @typedef {object} Seat
 * @property {string} name
 * @property {string} agent
 * @property {boolean} is_person
 * @property {number | null} bid
 * @property {number} held
 * @property {string} standing
 */

/**
 * @typedef {object} Side
 * @property {string} name
 * @property {number} score
 * @property {number | null} bags
 * @property {boolean} bag_alarm
 * @property {number} tricks
 * @property {number} contract
 */

/**
 * @typedef {object} Scene
 * @property {number} seat
 * @property {string} title
 * @property {string} mode
 * @property {number} target
 * @property {number} hand_number
 * @property {string} phase
 * @property {number | null} turn
 * @property {number} dealer
 * @property {Seat[]} seats
 * @property {Side[]} sides
 * @property {HeldCard[] | null} hand
 * @property {Play[]} trick
 * @property {number | null} taker
 * @property {number | null} bid_total
 * @property {string} outlook
 * @property {boolean} spades_broken
 * @property {string[]} received
 * @property {boolean} saved
 * @property {string[]} can
 * @property {LegalMove[]} choices
 * @property {string} request
 * @property {string | null} claim
 * @property {string | null} lesson
 */

/** @typedef {{kind: "text" | "heading" | "note", text: string}} Text */
/** @typedef {{kind: "grid", head: string[], rows: string[][], groups: string[]}} Grid */
/** @typedef {{title: string, blocks: (Text | Grid)[]}} Page */

/**
 * @typedef {object} TableEvent
 * @property {"deal" | "move" | "trick" | "hand" | "tutor" | "turn" | "end"} kind
 * @property {number | null} seat
 * @property {string | null} move
 * @property {string[]} talk
 * @property {Scene} scene
 * @property {Page | null} page
 */

/** @typedef {{plays: Play[], taker: number, words: string}} Trick */
/** @typedef {{action: number, name: string, win_chance: number, points: number}} Forecast */
/** @typedef {{action: number, words: string, options: Forecast[]}} Hint */
/** @typedef {{action: number, lines: string[]}} Advice */
/** @typedef {{key: string, label: string, detail: string, is_default: boolean}} MenuEntry */
/** @typedef {{key: string, label: string, help: string, values: string[], value: string}} OptionRow */
/** @typedef {{title: string, options: OptionRow[]}} OptionGroup */
/** @typedef {{done: number, total: number}} Progress */

/**
 * @typedef {object} Frame
 * @property {number} place
 * @property {number | null} seat
 * @property {number | null} action
 * @property {string} stage
 * @property {string} words
 * @property {Scene} scene
 * @property {HeldCard[][]} hands
 * @property {string | null} verdict
 * @property {boolean} mistake
 */

/** @typedef {{hand: number, place: number, words: string}} Mark */
/** @typedef {{hand: number, place: number, chance: number}} Chance */

/** @typedef {{name: string, agent: string, is_person: boolean, away: boolean}} Place */

/**
 * A table of friends, as this page may know it.
 * @typedef {object} Friends
 * @property {string} link
 * @property {string} code the link as a QR code
 * @property {boolean} reachable whether another machine could open the link
 * @property {boolean} playing
 * @property {boolean} hidden
 * @property {string} rules
 * @property {string[]} agents those that the host may seat
 * @property {Place[]} places
 * @property {number | null} seat
 */

/** @typedef {{name: string, key: string, label: string, help: string}} CommandInfo */
/** @typedef {{seconds_a_move: Record<string, number>, trick_pause: number}} Pacing */

export {};
