"""PDF files, whose layout is worked out from where their words and rules stand."""
