"""DataFrames in, plotly figures and pyvis networks out."""
