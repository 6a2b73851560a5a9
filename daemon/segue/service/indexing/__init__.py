"""The steps by which files come into the library. `service.indexer` runs them."""
