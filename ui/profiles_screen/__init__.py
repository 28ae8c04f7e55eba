"""The parts of the Profiles screen."""
