"""Charts as typed marks, which pages draw with plotly and files with matplotlib."""
