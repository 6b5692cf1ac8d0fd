"""The statistics: numpy and scipy, with no I/O and no global random state."""
