"""How good a method is, measured on ratings that it never saw."""
