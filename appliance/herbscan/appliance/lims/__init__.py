"""What the LIMS is told: signed results, and every later change to them."""
