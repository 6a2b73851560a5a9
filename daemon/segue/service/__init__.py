"""The daemon: its server, its handlers and its workers."""
