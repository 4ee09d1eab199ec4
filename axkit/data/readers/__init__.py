"""One module per layout. Each `read` takes the file that marks it and gives the arguments of Graph."""
