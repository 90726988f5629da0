"""From a user's files and configuration to a checked study, which is what the training commands start from."""
