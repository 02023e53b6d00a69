-- Requests queue here for a store's next search, so that one pass serves them all.
CREATE TABLE delenda.searches (
    request_id uuid NOT NULL REFERENCES delenda.requests,
    store text NOT NULL,
    -- New each time that the request queues, so that a pass which began earlier cannot answer.
    ticket uuid NOT NULL,
    -- Digests of the configuration and of the request's progress. An answer holds only for both.
    rules text NOT NULL,
    progress text NOT NULL,
    queued_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- Statements for the receipt, or what blocks it. Neither quotes anyone's data.
    answer jsonb,
    answered_at timestamptz,
    PRIMARY KEY (request_id, store),
    CONSTRAINT answer_has_time CHECK ((answer IS NULL) = (answered_at IS NULL))
);

-- Each store's passes: the lease of the one that runs, and the start of the last that finished.
CREATE TABLE delenda.search_passes (
    store text PRIMARY KEY,
    runner uuid,
    running_since timestamptz,
    running_until timestamptz,
    last_started_at timestamptz
);
