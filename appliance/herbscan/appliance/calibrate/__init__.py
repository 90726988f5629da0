"""Making a method in the window: the logic, with no Qt. `herbscan-train` does the training, as a process."""
