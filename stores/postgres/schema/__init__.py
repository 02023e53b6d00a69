"""The mappings, bound to the host's tables as its catalog describes them."""
