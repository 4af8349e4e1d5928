"""The table for people: one model of a match, with a full-screen face and a plain one."""
