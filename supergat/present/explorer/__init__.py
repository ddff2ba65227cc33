"""The explorer's side in Python: the records that assets/explorer draws, and their ways to it."""
