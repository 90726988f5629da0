"""What the emulators share: a scene, faults, and a port to serve on."""
