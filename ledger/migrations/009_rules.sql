-- By store, digests of the rules, addresses and places that it was set up with. A worker with
-- earlier ones has an old file, and would sign for less than is now asked.
ALTER TABLE delenda.installation ADD COLUMN rules jsonb NOT NULL DEFAULT '{}';
