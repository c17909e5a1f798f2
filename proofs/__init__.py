"""The bundled derivations and the lemma table of the kernel, as package data."""
