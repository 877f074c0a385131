"""Web services as engines: their requests, their processes, and the HTTP client that talks to them."""
