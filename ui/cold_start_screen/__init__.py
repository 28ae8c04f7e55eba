"""The parts of the Cold start screen."""
