"""What every interface comes through: the options, from a request to a fit, and from a fit to rows."""
