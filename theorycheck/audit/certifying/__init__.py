"""Putting the proved steps of a paper together into a certificate for each statement. None of this is trusted."""
