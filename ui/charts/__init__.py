"""Plotly figures. Each takes plain tables and escapes the text in them."""
