"""The child processes that search, and the checking of what they offer."""
