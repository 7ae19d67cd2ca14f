"""Our code inside the sandbox. Start at script_runner.py.

None of it is a defence, because a game can alter anything here.
"""
