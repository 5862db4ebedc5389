"""C4.5, and the tree that explains efficiency classes with it (Dalvand et al. 2014)."""
