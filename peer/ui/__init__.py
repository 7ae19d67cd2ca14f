"""Front ends: each sends commands and shows events."""
