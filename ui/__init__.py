"""The dashboard's shared parts. All Streamlit and Plotly code outside pages/ is here."""
