"""The parts of the Neighbourhood page."""
