"""What a player does outside a room: their account, the lobby, invitations and public rooms."""
