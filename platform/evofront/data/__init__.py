"""From a data set's name or file to a table, its splits and its preprocessing."""
