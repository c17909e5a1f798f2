"""LaTeX to plain text. The printer is `exact.terms.latex`."""
