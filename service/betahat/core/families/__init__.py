"""How each kind of model is estimated."""
