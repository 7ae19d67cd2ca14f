"""The rules of a room: inputs and the time go in, effects come out. Nothing here does I/O."""
