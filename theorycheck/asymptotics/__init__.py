"""The search for the constants, thresholds and paths that settle a claim about limits and orders. It is not trusted."""
