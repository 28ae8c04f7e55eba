"""Files and tables → `Dataset`, with a report of what was read, assumed and left out."""
