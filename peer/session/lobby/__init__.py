"""Finding people without a code: accounts, presence, invitations and public rooms."""
