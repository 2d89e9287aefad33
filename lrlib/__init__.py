"""The reference library of the linear regression course."""
