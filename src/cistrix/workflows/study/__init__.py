"""Studies: many data sets, methods, training shares and seeds, resumably."""
