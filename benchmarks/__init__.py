"""Times betahat against its peers on the same data, and checks that the answers agree."""
