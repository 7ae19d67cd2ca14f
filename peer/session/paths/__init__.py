"""Being found, finding a host, and saying why when neither works. `registry.py` lists the paths."""
