"""Order, waiting and retry. No I/O happens here."""
