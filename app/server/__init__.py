"""The HTTP API and the search page, as a thin layer over `Index`."""
