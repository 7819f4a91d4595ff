"""The pure core: `compare` a snapshot, then `judge` it; or `audit` one tree."""
