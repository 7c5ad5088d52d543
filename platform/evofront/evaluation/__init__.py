"""Scoring a candidate: its fits, and what they add up to."""
