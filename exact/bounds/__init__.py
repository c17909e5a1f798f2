"""Each quantity once: its formula, its domain and the side on which it is safe."""
