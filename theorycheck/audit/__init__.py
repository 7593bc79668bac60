"""The model of a paper that both readers give, the deciding of its steps, and the status of its statements."""
