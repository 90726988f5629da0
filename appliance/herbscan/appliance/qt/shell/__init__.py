"""What surrounds the pages: the header, the login and the list of pages."""
