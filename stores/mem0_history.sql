-- name: tables
SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name IN ('history', 'messages')

-- name: prepare
CREATE TEMP TABLE memories (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TEMP TABLE found (mapping TEXT, id TEXT, PRIMARY KEY (mapping, id)) WITHOUT ROWID;

-- name: add_memories
INSERT OR IGNORE INTO temp.memories SELECT value FROM json_each(?)

-- name: find_history
-- mem0 has no index on memory_id, so all the IDs are matched in one scan.
INSERT INTO temp.found
SELECT 'history', id FROM main.history WHERE memory_id IN (SELECT id FROM temp.memories)

-- name: find_messages
INSERT INTO temp.found
SELECT 'messages', id FROM main.messages
WHERE (instr(session_scope, :escaped) OR instr(session_scope, :plain)) AND is_wanted(session_scope)

-- name: page
SELECT id FROM temp.found WHERE mapping = ? AND id > ? ORDER BY id LIMIT ?

-- name: delete_history
DELETE FROM main.history WHERE id IN (SELECT value FROM json_each(?))

-- name: delete_messages
DELETE FROM main.messages WHERE id IN (SELECT value FROM json_each(?))

-- name: unlinked
SELECT count(*) FROM main.history
WHERE memory_id IN (SELECT memory_id FROM main.history WHERE is_deleted = 1)
