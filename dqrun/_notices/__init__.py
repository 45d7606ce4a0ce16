"""Finding what is worth a notice, and recording what was sent."""
