"""What a run can be turned into for reading: a web page and a notebook."""
