"""The parts of the Similar screen."""
