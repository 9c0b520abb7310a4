-- Writes the statements that print each definition for definitions.awk. Only SHOW CREATE gives the text as the upgrade
-- will parse it: information_schema drops its quoting, and the bytes that are not valid.
SELECT 'SET SESSION TRANSACTION READ ONLY; SET SESSION sql_mode = '''', sql_quote_show_create = 1, lock_wait_timeout = 60;';
SELECT 'SET NAMES utf8mb4; SET character_set_results = binary;';
SELECT CONCAT('SELECT ''stored function'', 0x', HEX(routine_name), ' LIMIT 1;') FROM information_schema.routines WHERE routine_type = 'FUNCTION';
SELECT CONCAT('SELECT ''object'', ''', kind, ''', 0x', HEX(CONCAT(db, '.', name)), ' LIMIT 1; SHOW CREATE ', kind,
  ' `', REPLACE(db, '`', '``'), '`.`', REPLACE(name, '`', '``'), '`;')
FROM (
  SELECT LOWER(CONVERT(routine_type USING utf8mb4)) AS kind, CONVERT(routine_schema USING utf8mb4) AS db, CONVERT(routine_name USING utf8mb4) AS name FROM information_schema.routines
  UNION ALL SELECT 'trigger', CONVERT(trigger_schema USING utf8mb4), CONVERT(trigger_name USING utf8mb4) FROM information_schema.triggers
  UNION ALL SELECT 'event', CONVERT(event_schema USING utf8mb4), CONVERT(event_name USING utf8mb4) FROM information_schema.events
  -- From 8.0 on, an upgrade no longer parses the definitions of tables.
  UNION ALL SELECT IF(table_type = 'VIEW', 'view', 'table'), CONVERT(table_schema USING utf8mb4), CONVERT(table_name USING utf8mb4)
  FROM information_schema.tables WHERE table_type = 'VIEW' OR VERSION() LIKE '5.%'
) AS object
WHERE BINARY db NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema');
SELECT 'SELECT ''end of definitions'' LIMIT 1;';
