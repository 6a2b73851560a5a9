"""What the Match Cutting paper makes of a shot. Only `catalogue` and `sampling` are free of torch and OpenCV."""
