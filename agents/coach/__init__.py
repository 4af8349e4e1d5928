"""Advice for people: hints, reasons, reviews and claims. Start at `judge.Judge`.

The judge turns every view so that the mover is seat 0, and the other modules assume that.
"""
