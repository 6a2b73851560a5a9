"""The API's calls, free of any transport. Each is named after its method in the .proto file."""
