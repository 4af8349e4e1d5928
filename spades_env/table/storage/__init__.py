"""What the table keeps on disk: the home folder, saves, the career and settings."""
