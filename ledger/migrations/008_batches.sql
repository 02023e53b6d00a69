-- A bulk workflow reports how all of its requests ended, also those that have no work left.
-- A single request needs no entry: its batch ID is its own ID.
CREATE INDEX requests_in_bulk ON delenda.requests (batch_id) WHERE batch_id <> id;
