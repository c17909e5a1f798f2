"""`exact check`: asks a target, judges its outputs and names the cause of a fault."""
