"""What a stored result comes to, in words and numbers, and working it out again."""
