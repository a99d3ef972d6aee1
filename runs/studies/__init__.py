"""Each module maps names to studies in STUDIES. A study's docstring is its help."""
