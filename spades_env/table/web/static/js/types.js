/** What the server sends. Most are the table's Python dataclasses of the same names. */

/** @typedef {{seat: number, card: string}} Play */
/** @typedef {{card: string, action: number, suit: number, illegal_reason: string | null}} HeldCard */
/** @typedef {{action: number, name: string}} LegalMove */
/** @typedef {{value: string, label: string, left_out: string[], has_exchange: boolean}} RulesChoice */

/**
 * @typedef {object} Seat
 * @property {string} name
 * @property {string} agent
 * @property {boolean} is_person
 * @property {number | null} bid
 * @property {number} tricks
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
 * @property {string[][]} gone
 * @property {"none" | "after" | "request" | "always"} help
 * @property {string[]} can
 * @property {LegalMove[]} choices
 * @property {string} request
 * @property {string | null} claim
 * @property {string | null} lesson
 * @property {boolean} is_watched
 */

/** @typedef {{kind: "text" | "heading" | "note", text: string}} Text */
/** @typedef {{kind: "grid", head: string[], rows: string[][], totals: number[]}} Grid */
/** @typedef {{kind: "link", text: string, key: string}} Link */
/** @typedef {{title: string, blocks: (Text | Grid | Link)[]}} Page */

/**
 * @typedef {object} TableEvent
 * @property {"deal" | "move" | "trick" | "hand" | "tutor" | "lesson" | "turn" | "end"} kind
 * @property {number | null} seat
 * @property {string | null} move
 * @property {string[]} talk
 * @property {Scene} scene
 * @property {Page | null} page
 * @property {Highlight[]} highlights
 * @property {string} match its id, which the page adds
 */

/** @typedef {{kind: "won" | "lost" | "nil" | "set" | "setback" | "made", words: string}} Highlight */
/** @typedef {{plays: Play[], taker: number, words: string, hand_number: number}} Trick */
/** @typedef {{action: number, line: string, idea: string, reasons: Page}} Advice */
/** @typedef {{key: string, label: string, detail: string, note: string, is_default: boolean}} MenuEntry */
/** @typedef {{value: string, label: string, note?: string, warning?: string}} OptionValue */
/** @typedef {{key: string, label: string, help: string, values: OptionValue[], value: string}} OptionRow */
/** @typedef {{title: string, options: OptionRow[]}} OptionGroup */
/** @typedef {{done: number, total: number}} Progress */

/**
 * @typedef {object} PastMatch
 * @property {string} id
 * @property {string} day
 * @property {string} title
 * @property {string} result
 * @property {string} details
 * @property {boolean} is_over
 * @property {number} hands
 * @property {string} warning
 */

/**
 * @typedef {object} Frame
 * @property {number} hand
 * @property {number} place
 * @property {number} seat
 * @property {number} action
 * @property {string} stage
 * @property {string} words
 * @property {Scene} scene
 * @property {HeldCard[][]} hands
 * @property {string | null} verdict
 * @property {boolean} mistake
 */

/** @typedef {{hand: number, place: number, words: string}} Mark */
/** @typedef {{hand: number, place: number, chance: number}} Chance */

/** @typedef {{move: string, probability: number, is_played: boolean}} MoveProbability */
/** @typedef {{card: string, probabilities: number[], holder: number}} CardBelief */
/** @typedef {{name: string, cards: CardBelief[]}} SuitBeliefs */
/** @typedef {{policy: MoveProbability[], unlikely: string, others: number[], beliefs: SuitBeliefs[], accuracy: string}} Opinion */

/**
 * @typedef {object} RecordSummary
 * @property {string} title
 * @property {string[]} assumed
 * @property {string} rules
 * @property {string} result
 * @property {string[]} players
 * @property {number} seat
 * @property {string} model
 * @property {boolean} shows_model
 */

/** @typedef {{rank: number, name: string, ours: number, theirs: number, is_finished: boolean, is_own: boolean}} BoardRow */
/** @typedef {{day: string, level: string, levels: OptionValue[], rows: BoardRow[], par: [number, number] | null}} Board */
/** @typedef {{name: string, consents: boolean, is_public: boolean}} Account */

/**
 * @typedef {object} Place
 * @property {string} name
 * @property {boolean} is_person
 * @property {string} agent
 * @property {string} level
 * @property {boolean} away
 * @property {boolean} is_replaced
 * @property {boolean} is_ready
 * @property {boolean} may_be_own
 */

/** @typedef {{seat: number, code: string}} SeatRequest */

/**
 * A table of friends, as this page may know it.
 * @typedef {object} Friends
 * @property {string} link
 * @property {string} qr_code the link as a QR code
 * @property {boolean} reachable whether another machine could open the link
 * @property {boolean} playing
 * @property {boolean} has_played
 * @property {boolean} has_removed whether the owner has shut anybody out
 * @property {boolean} hidden
 * @property {number} timer
 * @property {number[]} timers
 * @property {string[]} phrases
 * @property {string} rules
 * @property {OptionValue[]} agents those that the owner may seat
 * @property {Place[]} places
 * @property {number | null} seat
 * @property {string} name the one in the player's account
 * @property {"idle" | "standing" | null} absence why an agent is playing this page's seat
 * @property {SeatRequest | null} own_request
 * @property {SeatRequest[]} requests that wait for the owner's answer
 */

/** @typedef {{name: string, key: string, label: string, help: string}} CommandInfo */
/** @typedef {{seconds_a_move: Record<string, number>, trick_pause: number}} Pacing */

export {};
