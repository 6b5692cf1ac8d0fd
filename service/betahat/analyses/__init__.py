"""From a request and its table, through the core, to a reply."""
