"""Everything that imports Streamlit, and the background jobs behind it."""
