"""A step in any notation, examined with the facts before it: its proof, or the slip that it may hold."""
