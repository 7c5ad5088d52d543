"""The ask and tell loop of each search, and the sharing of workers between them."""
