"""What every layer may use: errors, limits, files, short text and child processes."""
