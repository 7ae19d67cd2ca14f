"""Ways to reach another peer. Nothing here knows what a room is."""
