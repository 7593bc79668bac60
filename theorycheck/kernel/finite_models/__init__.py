"""A structured claim in one finite model, where each of its parts comes to a formula about numbers."""
