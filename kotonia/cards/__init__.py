"""Reading a mail into a card."""
