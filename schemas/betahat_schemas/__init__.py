"""The wire contract of betahat, and a client for it."""
