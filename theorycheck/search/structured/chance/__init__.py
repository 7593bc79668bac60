"""The search for what follows from independence, conditioning and named laws."""
