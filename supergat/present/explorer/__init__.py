"""What the browser needs to draw neighbourhoods and the map."""
