"""A completed request's certificate: its signed receipts, put into plain words on one page."""
