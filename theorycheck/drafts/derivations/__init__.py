"""The second reading of a step: whatever its notation, with the facts before it, and with the slips that it may hold."""
