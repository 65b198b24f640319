"""Text as its reader sees it: charsets, visible HTML, dates and amounts."""
