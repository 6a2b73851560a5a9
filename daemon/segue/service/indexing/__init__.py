"""The steps by which files come into the library. `indexer` runs them."""
