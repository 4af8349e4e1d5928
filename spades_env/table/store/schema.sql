-- Version 1 of the table's database. Columns marked JSON hold JSON text.
-- migrations/table_files.py keeps one more table, of the old files that it has yet to import.

CREATE TABLE players (
    id INTEGER PRIMARY KEY,
    token TEXT NOT NULL UNIQUE  -- identifies the player's browser
);

-- Only options that differ from their defaults. Each house rule is a row of its own.
CREATE TABLE options (
    player INTEGER NOT NULL REFERENCES players,
    name TEXT NOT NULL,
    value TEXT NOT NULL CHECK (json_valid(value)),
    PRIMARY KEY (player, name)
) WITHOUT ROWID;

CREATE TABLE matches (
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
CREATE UNIQUE INDEX by_recency ON matches (player, recency);
CREATE INDEX unfinished ON matches (player, recency) WHERE NOT is_over;
CREATE INDEX unfinished_by_mode ON matches (player, mode, day) WHERE NOT is_over;
CREATE INDEX awaiting_record ON matches (player) WHERE is_over AND NOT has_record;
CREATE UNIQUE INDEX one_running_career_match ON matches (player)
    WHERE mode = 'career' AND NOT is_over AND NOT is_duplicate;
CREATE UNIQUE INDEX one_running_daily_deal ON matches (player, day)
    WHERE mode = 'daily' AND NOT is_over AND NOT is_duplicate;

-- The tables below do not refer to `matches`, because a result outlives its moves. Their `origin`
-- is the id of the match as first played, which a replay of it shares.

-- What has been added to the career and the totals, so that nothing is added twice.
CREATE TABLE counted (
    player INTEGER NOT NULL REFERENCES players,
    origin TEXT NOT NULL,
    hands INTEGER NOT NULL,
    has_result INTEGER NOT NULL,
    PRIMARY KEY (player, origin)
) WITHOUT ROWID;

CREATE TABLE careers (
    player INTEGER PRIMARY KEY REFERENCES players,
    career TEXT NOT NULL CHECK (json_valid(career))  -- points, lives, runs and running totals
);

-- The first try at a day's deal.
CREATE TABLE daily_results (
    player INTEGER NOT NULL REFERENCES players,
    day TEXT NOT NULL,
    ours INTEGER NOT NULL,
    theirs INTEGER NOT NULL,
    PRIMARY KEY (player, day)
) WITHOUT ROWID;

-- Losses and luck are in chance of winning the match, summed over the hand's decisions.
CREATE TABLE judged_hands (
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
CREATE TABLE puzzles (
    player INTEGER NOT NULL REFERENCES players,
    origin TEXT NOT NULL,
    move INTEGER NOT NULL,
    details TEXT NOT NULL,  -- JSON, as in `matches`
    actions BLOB NOT NULL,
    cost REAL NOT NULL,
    shown INTEGER NOT NULL,
    is_solved INTEGER NOT NULL DEFAULT 0,
    UNIQUE (player, origin, move)
);
CREATE INDEX puzzle_queue ON puzzles (player, shown, cost DESC) WHERE NOT is_solved;

CREATE TABLE friends_tables (
    token TEXT PRIMARY KEY,  -- the secret in the table's link
    player INTEGER NOT NULL REFERENCES players,  -- its host
    seating TEXT NOT NULL  -- JSON: its guests, its agents and its latest match
);
