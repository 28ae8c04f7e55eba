"""The parts of the Recommend screen."""
