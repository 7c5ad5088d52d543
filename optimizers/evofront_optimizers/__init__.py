"""The built-in optimizers, one a file, and the parts that they share."""
