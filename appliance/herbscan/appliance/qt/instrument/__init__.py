"""The pages for connecting, checking and qualifying the instrument."""
