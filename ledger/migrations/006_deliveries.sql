-- The completion webhook's outbox. A row commits with its receipt and goes when it is taken, so
-- there is no cursor for a slow commit to fall behind.
CREATE TABLE delenda.deliveries (
    request_id uuid NOT NULL,
    run integer NOT NULL,
    queued_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- When to post it next. NULL: no worker that has a webhook has seen it yet.
    due_at timestamptz,
    attempts integer NOT NULL DEFAULT 0,
    PRIMARY KEY (request_id, run),
    FOREIGN KEY (request_id, run) REFERENCES delenda.receipts ON DELETE CASCADE
);
CREATE INDEX deliveries_by_due ON delenda.deliveries (due_at);

CREATE FUNCTION delenda.queue_deliveries() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO delenda.deliveries (request_id, run) SELECT request_id, run FROM issued;
    RETURN NULL;
END $$;

REVOKE ALL ON FUNCTION delenda.queue_deliveries FROM PUBLIC;

CREATE TRIGGER queue_deliveries AFTER INSERT ON delenda.receipts
REFERENCING NEW TABLE AS issued
FOR EACH STATEMENT EXECUTE FUNCTION delenda.queue_deliveries();
