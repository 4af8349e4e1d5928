/** What the server sends. Most are the controller's dataclasses of the same names. */

/** @typedef {{seat: number, card: string}} Play */
/** @typedef {{card: string, action: number, suit: number, refusal: string | null}} Held */
/** @typedef {{action: number, name: string}} Choice */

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
 * @property {Held[] | null} hand
 * @property {Play[]} trick
 * @property {number | null} taker
 * @property {number | null} bid_total
 * @property {string} outlook
 * @property {boolean} spades_broken
 * @property {string[]} received
 * @property {boolean} saved
 * @property {string[]} can
 * @property {Choice[]} choices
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
/** @typedef {{action: number, name: string, win_chance: number, points: number}} Outlook */
/** @typedef {{action: number, words: string, options: Outlook[]}} Hint */
/** @typedef {{action: number, lines: string[]}} Advice */
/** @typedef {{key: string, label: string, detail: string, usual: boolean}} Entry */
/** @typedef {{key: string, label: string, help: string, values: string[], value: string}} Option */
/** @typedef {{title: string, options: Option[]}} Group */
/** @typedef {{done: number, total: number}} Progress */

/**
 * @typedef {object} Frame
 * @property {number} place
 * @property {number | null} seat
 * @property {number | null} action
 * @property {string} stage
 * @property {string} words
 * @property {Scene} scene
 * @property {Held[][]} hands
 * @property {string | null} verdict
 * @property {boolean} mistake
 */

/** @typedef {{hand: number, place: number, words: string}} Mark */
/** @typedef {{hand: number, place: number, chance: number}} Chance */

/** @typedef {{name: string, agent: string, is_person: boolean, away: boolean}} Place */

/**
 * A table of friends, as this page may know it.
 * @typedef {object} Party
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

export {};
