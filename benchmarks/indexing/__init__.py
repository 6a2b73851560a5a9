"""Indexing, beside plain decoding and the paper's recipe."""
