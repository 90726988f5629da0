"""What people see: figures as text, tables on the terminal, the progress bar and the pages of a PDF."""
