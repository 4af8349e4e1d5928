"""What only `Batch` needs of the core: its loops, and the processor's own instructions."""
