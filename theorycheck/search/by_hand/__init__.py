"""The search for a short proof that a reader can check by hand. The kernel checks each statement of it."""
