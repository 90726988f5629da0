"""The lab's PDFs, and issuing them."""
