"""The Similarity Alignment Model, as its paper gives it. docs/sam.md lists the departures."""
