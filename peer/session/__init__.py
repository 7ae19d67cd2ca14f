"""The asyncio wiring that performs what the rules decide."""
