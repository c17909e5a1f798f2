"""`exact vectors`: the cases of a check as files, and their schema."""
