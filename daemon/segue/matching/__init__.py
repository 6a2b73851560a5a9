"""The kinds of match, and the search for them."""
