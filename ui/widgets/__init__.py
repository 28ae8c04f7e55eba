"""Controls and tables that several screens share."""
