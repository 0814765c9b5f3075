"""Reading users' files: from a format to a table of cells, and from its columns to a data set."""
