"""What the table has gained with each version of the log."""

ADDED_IN_VERSION_2 = ("ask_any", "chat", "elapsed", "options", "score", "style")
