"""Where results, methods and settings are kept."""
