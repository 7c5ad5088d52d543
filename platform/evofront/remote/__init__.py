"""Detached runs on a cluster, through Ray Jobs."""
