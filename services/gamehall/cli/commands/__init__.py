"""Each module here has `register(app)`. All load at every start, so heavy imports go inside commands."""
