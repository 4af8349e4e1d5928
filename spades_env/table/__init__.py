"""The table for people: one session and one store behind three front ends."""
