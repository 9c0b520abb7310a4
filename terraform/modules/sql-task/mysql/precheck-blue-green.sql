-- What a blue/green deployment refuses, or does not bring to green. @is_aurora and @green_exists are set before.
SELECT 'Blocks: database tmp is left out of green by Aurora, so the switchover would lose it. Move its tables to another database, and drop it.'
FROM information_schema.schemata WHERE @is_aurora AND BINARY schema_name = 'tmp';

SELECT REPLACE(CONCAT('Blocks: it replicates from ', host, ', and blue must not be the replica of an external source. Stop that, and reset it.'), '\n', ' ')
FROM performance_schema.replication_connection_configuration WHERE host <> '' AND NOT @green_exists;

SELECT IF(@@log_bin, CONCAT('Warning: binlog_format is ', @@global.binlog_format, ', with which green may come to hold other rows than blue. Set it to ROW.'),
  'Warning: the binary log is off, and green cannot follow without it. Turn on backups, or on Aurora set binlog_format.')
FROM DUAL WHERE NOT @@log_bin OR @@global.binlog_format = 'STATEMENT';

SELECT CONCAT('Warning: ', COUNT(*), ' event(s) are enabled, and would run on green as well. Set event_scheduler to OFF in green''s parameter group until the switchover.')
FROM information_schema.events WHERE status = 'ENABLED' HAVING COUNT(*) > 0;

SELECT REPLACE(CONCAT('Warning: table ', table_schema, '.', table_name, IF(engine = 'InnoDB',
  ' has no primary key, so green may search all of it for each changed row, and fall behind. Add one.',
  CONCAT(' uses ', engine, ', so the snapshot from which green is made may lack its rows. Convert it to InnoDB.'))), '\n', ' ')
FROM information_schema.tables
WHERE table_type = 'BASE TABLE' AND table_schema NOT IN ('mysql', 'sys', 'performance_schema') AND (engine <> 'InnoDB'
  -- MySQL also marks as PRI a unique key that serves as the primary one.
  OR (table_schema, table_name) NOT IN (SELECT table_schema, table_name FROM information_schema.columns WHERE column_key = 'PRI'));
