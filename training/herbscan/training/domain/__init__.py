"""What a method knows of its training samples, so that it can flag a sample that is unlike them."""
