"""The array path: terms compiled to blocked double-double balls."""
