"""The relay: copies ciphertext between two peers that cannot reach each other."""
