"""Several recipes on the same samples, and which differences between them are more than noise."""
