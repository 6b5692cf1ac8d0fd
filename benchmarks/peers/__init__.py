"""The same work as betahat's, written as a competent user of each tool would."""
