"""Mailboxes, read-only, and the MIME messages in them."""
