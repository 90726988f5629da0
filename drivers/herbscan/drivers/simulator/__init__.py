"""A model of Gastrodia powder in a Vis-NIR reflectance instrument. What it gives is simulated and proves no accuracy."""
