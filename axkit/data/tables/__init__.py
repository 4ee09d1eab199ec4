"""Tables as people save them: files and frames give cells, and `assembly` makes a graph's parts of those."""
