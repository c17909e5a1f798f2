"""Results as pictures, as a page and as Jupyter output."""
