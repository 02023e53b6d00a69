"""From an exchange with a model to the text that is worth remembering."""
