"""The one vocabulary: what players ask and are told, and what only peers say to each other."""
