"""What the table keeps on disk: saves, the career, the settings and the logbook."""
