"""Everything saved under SUPERGAT_HOME. docs/format.md describes the files."""
