"""A model of Gastrodia powder in a Vis-NIR reflectance instrument. Its scans back no accuracy claim."""
