"""Advice for people: analysis, reasons, review and claims."""
