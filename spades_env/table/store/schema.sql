-- Version 3 of the table's database. Columns marked JSON hold JSON text.
-- Each version only adds tables, so running this file again upgrades an earlier one.
-- migrations/table_files.py keeps one more table, of the old files that it has yet to import.

CREATE TABLE IF NOT EXISTS players (
    id INTEGER PRIMARY KEY,
    -- What the player's browser shows to get in. The local player's has to be printed, so it is
    -- kept as it is. Of a visitor's, only the SHA-256 is kept.
    token TEXT NOT NULL UNIQUE
);

CREATE TABLE IF NOT EXISTS accounts (
    player INTEGER PRIMARY KEY REFERENCES players,
    name TEXT NOT NULL DEFAULT '',  -- on the daily board
    was_named INTEGER NOT NULL DEFAULT 0,  -- it has had a name at some time
    consents INTEGER NOT NULL DEFAULT 0,  -- to their matches being used for research
    last_seen TEXT NOT NULL DEFAULT '',  -- a UTC date
    has_moved INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS never_moved ON accounts (last_seen) WHERE NOT has_moved;

-- One row. The daily deals of a public site, and the players' pseudonyms, are made from it.
CREATE TABLE IF NOT EXISTS site_secret (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    secret TEXT NOT NULL
);

-- Only options that differ from their defaults. Each house rule is a row of its own.
CREATE TABLE IF NOT EXISTS options (
    player INTEGER NOT NULL REFERENCES players,
    name TEXT NOT NULL,
    value TEXT NOT NULL CHECK (json_valid(value)),
    PRIMARY KEY (player, name)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS matches (
    id TEXT PRIMARY KEY,
    player INTEGER NOT NULL REFERENCES players,
    -- A deleted match keeps an empty row whose mode is 'deleted', so that neither a window that still
    -- has it open nor an import can bring it back.
    mode TEXT NOT NULL,
    day TEXT NOT NULL,  -- the UTC date on which it began
    details TEXT NOT NULL,  -- JSON: the rules, the seed, who sits where, and so on
    actions BLOB NOT NULL,  -- one byte for each move
    revision INTEGER NOT NULL,  -- rises with every write, so that a stale write can be refused
    recency INTEGER NOT NULL,  -- highest for the match that the player last moved in
    is_begun INTEGER NOT NULL,  -- a person has made a move
    is_over INTEGER NOT NULL,
    -- Exempts a row from the two "one_running" indexes below. A second running career match or
    -- daily deal can be imported, or be begun while the disk is full.
    is_duplicate INTEGER NOT NULL,
    has_record INTEGER NOT NULL DEFAULT 0,  -- it has been written to records/
    is_dismissed INTEGER NOT NULL DEFAULT 0  -- the player has closed its result
);
CREATE UNIQUE INDEX IF NOT EXISTS by_recency ON matches (player, recency);
CREATE INDEX IF NOT EXISTS unfinished ON matches (player, recency) WHERE NOT is_over;
CREATE INDEX IF NOT EXISTS unfinished_by_mode ON matches (player, mode, day) WHERE NOT is_over;
CREATE INDEX IF NOT EXISTS deleted ON matches (player) WHERE mode = 'deleted';
CREATE INDEX IF NOT EXISTS awaiting_record ON matches (player) WHERE is_over AND NOT has_record;
CREATE UNIQUE INDEX IF NOT EXISTS one_running_career_match ON matches (player)
    WHERE mode = 'career' AND NOT is_over AND NOT is_duplicate;
CREATE UNIQUE INDEX IF NOT EXISTS one_running_daily_deal ON matches (player, day)
    WHERE mode = 'daily' AND NOT is_over AND NOT is_duplicate;

-- The players who have sat in a match with friends, which belongs to the table's owner.
CREATE TABLE IF NOT EXISTS participants (
    player INTEGER NOT NULL REFERENCES players,
    match TEXT NOT NULL,
    PRIMARY KEY (player, match)
) WITHOUT ROWID;

-- Moves that a person did not make unaided. `Assistance` in match.py explains the columns.
CREATE TABLE IF NOT EXISTS assistance (
    player INTEGER NOT NULL REFERENCES players,
    match TEXT NOT NULL,
    kind TEXT NOT NULL,
    move INTEGER NOT NULL,
    last_hand INTEGER NOT NULL,
    PRIMARY KEY (player, match, kind, move, last_hand)
) WITHOUT ROWID;

-- The tables below do not refer to `matches`, because a result outlives its moves. Their `origin`
-- is the id of the match as first played, which a replay of it shares.

-- What has been added to the career and the totals, so that nothing is added twice.
CREATE TABLE IF NOT EXISTS counted (
    player INTEGER NOT NULL REFERENCES players,
    origin TEXT NOT NULL,
    hands INTEGER NOT NULL,
    has_result INTEGER NOT NULL,
    PRIMARY KEY (player, origin)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS careers (
    player INTEGER PRIMARY KEY REFERENCES players,
    career TEXT NOT NULL CHECK (json_valid(career))  -- points, lives, runs and running totals
);

-- The first try at a day's deal.
CREATE TABLE IF NOT EXISTS daily_results (
    player INTEGER NOT NULL REFERENCES players,
    day TEXT NOT NULL,
    ours INTEGER NOT NULL,
    theirs INTEGER NOT NULL,
    PRIMARY KEY (player, day)
) WITHOUT ROWID;

-- First tries that were played on the server. A day's deal is known by its seed, because the same
-- folder may be served with and without --public.
CREATE TABLE IF NOT EXISTS daily_board (
    player INTEGER NOT NULL REFERENCES players,
    seed INTEGER NOT NULL,
    level TEXT NOT NULL,
    ours INTEGER NOT NULL,
    theirs INTEGER NOT NULL,
    is_finished INTEGER NOT NULL,
    PRIMARY KEY (player, seed)
);
CREATE INDEX IF NOT EXISTS board_by_level ON daily_board (seed, level);

CREATE TABLE IF NOT EXISTS daily_pars (
    seed INTEGER NOT NULL,
    level TEXT NOT NULL,
    ours INTEGER NOT NULL,
    theirs INTEGER NOT NULL,
    PRIMARY KEY (seed, level)
) WITHOUT ROWID;

-- Losses and luck are in chance of winning the match, summed over the hand's decisions.
CREATE TABLE IF NOT EXISTS judged_hands (
    player INTEGER NOT NULL REFERENCES players,
    coach TEXT NOT NULL,  -- JSON, since a path need not be valid UTF-8
    origin TEXT NOT NULL,
    hand INTEGER NOT NULL,  -- from 0
    day TEXT NOT NULL,
    bids INTEGER NOT NULL,
    bid_loss REAL NOT NULL,
    cards INTEGER NOT NULL,
    card_loss REAL NOT NULL,
    luck REAL NOT NULL,
    PRIMARY KEY (player, coach, origin, hand)
) WITHOUT ROWID;

-- A puzzle has its own copy of the match, cut off after the mistake, which an undo cannot change.
CREATE TABLE IF NOT EXISTS puzzles (
    player INTEGER NOT NULL REFERENCES players,
    origin TEXT NOT NULL,
    move INTEGER NOT NULL,
    details TEXT NOT NULL,  -- JSON, as in `matches`
    actions BLOB NOT NULL,
    cost REAL NOT NULL,
    shown INTEGER NOT NULL,
    is_solved INTEGER NOT NULL DEFAULT 0,  -- only in version 2, which had no schedule
    UNIQUE (player, origin, move)
);

-- A row for each of a player's own puzzles, and for each shipped one that they have tried.
CREATE TABLE IF NOT EXISTS puzzle_cards (
    player INTEGER NOT NULL REFERENCES players,
    puzzle TEXT NOT NULL,  -- a shipped puzzle's id, or an origin, a dash and a move
    technique TEXT,
    difficulty INTEGER,
    -- The rest are NULL until it has been tried.
    memory TEXT CHECK (memory IS NULL OR json_valid(memory)),  -- the scheduler's card
    due TEXT,  -- a UTC date
    tried TEXT,  -- a UTC time
    was_solved INTEGER,  -- at that time, unaided
    PRIMARY KEY (player, puzzle)
) WITHOUT ROWID;
INSERT OR IGNORE INTO puzzle_cards (player, puzzle, due, was_solved)
    SELECT player, origin || '-' || move, date('now', '+8 days'), 1 FROM puzzles WHERE is_solved;

-- Each unaided move in `judged_hands` that showed a technique, or clearly missed one.
CREATE TABLE IF NOT EXISTS technique_uses (
    player INTEGER NOT NULL REFERENCES players,
    coach TEXT NOT NULL,  -- JSON
    origin TEXT NOT NULL,
    move INTEGER NOT NULL,
    day TEXT NOT NULL,
    technique TEXT NOT NULL,
    is_missed INTEGER NOT NULL,
    cost REAL NOT NULL,
    UNIQUE (player, coach, origin, move)
);

-- The matches that a player's rating comes from, in the order finished. See `RatedMatch`.
CREATE TABLE IF NOT EXISTS rated_matches (
    player INTEGER NOT NULL REFERENCES players,
    origin TEXT NOT NULL,
    day TEXT NOT NULL,
    partner INTEGER NOT NULL,
    opponents INTEGER NOT NULL,
    points INTEGER NOT NULL,
    won INTEGER NOT NULL,
    UNIQUE (player, origin)
);

CREATE TABLE IF NOT EXISTS friends_tables (
    token TEXT PRIMARY KEY,  -- the secret in the table's link
    player INTEGER NOT NULL REFERENCES players,  -- its owner
    seating TEXT NOT NULL  -- JSON: its guests, its agents and its latest match
);
CREATE INDEX IF NOT EXISTS tables_by_owner ON friends_tables (player);
