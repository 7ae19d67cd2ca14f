"""Our code inside the sandbox. None of it is a defence: a game can alter anything here."""
