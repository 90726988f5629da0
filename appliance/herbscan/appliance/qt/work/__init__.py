"""The state that the pages show, and the threads that do their work. No widgets."""
