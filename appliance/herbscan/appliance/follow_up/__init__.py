"""What QA watches across results: failed checks and what they touch, and suppliers."""
