"""Evidence as plain data: the rows of terms, proofs and points, and the files that hold them."""
