"""Components for express-eqa that use its public names alone."""
