"""What a game is, and the sandbox that runs one."""
