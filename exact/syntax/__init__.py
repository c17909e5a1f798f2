"""The plain-text language: its parser, `.proof` files and the SymPy bridge."""
