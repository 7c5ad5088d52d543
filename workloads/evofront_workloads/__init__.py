"""The built-in workloads, one a file, and the parts that they share."""
