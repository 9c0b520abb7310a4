-- What a copy of this server would start by itself. 8.0 turns the scheduler on by default, so it may be on after an upgrade from 5.7.
SELECT REPLACE(CONCAT(IF(@@event_scheduler = 'ON' OR @@event_scheduler = 'OFF' AND VERSION() LIKE '5.%', 'Blocks', 'Warning'),
  ': event ', event_schema, '.', event_name, ' is enabled, so the copy runs it too wherever event_scheduler is on.'), '\n', ' ')
FROM information_schema.events WHERE status = 'ENABLED' AND event_schema <> 'mysql';

SELECT REPLACE(CONCAT('Blocks: it replicates from ', host, ', so the copy would connect to that source too.'), '\n', ' ')
FROM performance_schema.replication_connection_configuration WHERE host <> '';
