-- What MySQL 8.0 refuses, as far as SQL on 5.7 can see it.
SET SESSION show_old_temporals = 1;
SELECT DISTINCT REPLACE(CONCAT(level, ': ', object, ' ', problem), '\n', ' ') FROM (
  SELECT 'Blocks' AS level, CONCAT('table ', table_schema, '.', table_name) AS object,
    CONCAT('is partitioned on ', engine, '. Convert it to InnoDB, or remove the partitioning.') AS problem
  FROM information_schema.tables WHERE create_options LIKE '%partitioned%' AND engine NOT IN ('InnoDB', 'ndbcluster')
  UNION ALL
  -- The flag marks a tablespace that was asked for. The server accepts the others, but RDS's own precheck may not.
  SELECT IF(flag & 128, 'Blocks', 'Warning'), CONCAT('partition ', name), 'is in a shared tablespace. Move it with REORGANIZE PARTITION and TABLESPACE = innodb_file_per_table.'
  FROM information_schema.innodb_sys_tables WHERE name LIKE '%#P#%' AND space_type <> 'Single'
  UNION ALL
  SELECT 'Blocks', CONCAT('partition ', partition_name, ' of ', table_schema, '.', table_name), 'has a name that differs from another''s only in accents. Rename it with REORGANIZE PARTITION.'
  FROM information_schema.partitions GROUP BY BINARY table_schema, BINARY table_name, partition_name HAVING COUNT(DISTINCT BINARY partition_name) > 1
  UNION ALL
  -- The comment of a partition is shown with a question mark for each byte that is not valid.
  SELECT 'Blocks', CONCAT('partition ', partition_name, ' of ', table_schema, '.', table_name), 'has a comment with a character that is not valid in utf8mb3, shown as ????. Change the comment.'
  FROM information_schema.partitions WHERE partition_comment LIKE '%????%'
  UNION ALL
  SELECT 'Blocks', CONCAT('table mysql.', table_name), 'has the name of a table of the data dictionary. Rename it.'
  FROM information_schema.tables WHERE table_schema = 'mysql' AND LOWER(table_name) IN (
    'catalogs', 'character_sets', 'check_constraints', 'collations', 'column_statistics', 'column_type_elements', 'columns',
    'dd_properties', 'events', 'foreign_key_column_usage', 'foreign_keys', 'index_column_usage', 'index_partitions', 'index_stats',
    'indexes', 'parameter_type_elements', 'parameters', 'resource_groups', 'routines', 'schemata', 'st_spatial_reference_systems',
    'table_partition_values', 'table_partitions', 'table_stats', 'tables', 'tablespace_files', 'tablespaces', 'triggers',
    'view_routine_usage', 'view_table_usage')
  UNION ALL
  SELECT 'Blocks', name, 'has capitals in its name, although lower_case_table_names is 1. Rename it in lower case.'
  FROM (SELECT CONCAT('table ', table_schema, '.', table_name) AS name FROM information_schema.tables WHERE table_schema <> 'information_schema'
    UNION ALL SELECT CONCAT('database ', schema_name) FROM information_schema.schemata) AS named
  WHERE @@lower_case_table_names = 1 AND BINARY name <> BINARY LOWER(name)
  UNION ALL
  -- REGEXP counts bytes, and repeats 255 times at most. An element of a SET holds no comma, and has two quotes.
  SELECT 'Blocks', object,
    IF(data_type IN ('enum', 'set'), 'has an element of more than 255 characters. Shorten it.', 'has a default, which its type does not allow. Drop the default.')
  FROM (
    SELECT CONCAT('column ', table_schema, '.', table_name, '.', column_name) AS object, data_type, column_type, character_maximum_length, column_default
    FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name) WHERE table_type = 'BASE TABLE'
    UNION ALL
    SELECT CONCAT(COALESCE(CONCAT('parameter ', parameter_name), 'the result'), ' of routine ', specific_schema, '.', specific_name),
      data_type, dtd_identifier, character_maximum_length, NULL FROM information_schema.parameters
  ) AS typed
  WHERE data_type = 'enum' AND character_maximum_length > 255
    OR data_type = 'set' AND CONVERT(REPLACE(SUBSTRING(column_type, 5, CHAR_LENGTH(column_type) - 5), '''''', '_') USING latin1) REGEXP '[^,]{255}[^,]{3}'
    OR data_type REGEXP 'blob|text|json|geom|point|linestring|polygon' AND column_default IS NOT NULL
  UNION ALL
  SELECT 'Warning', CONCAT('table ', table_schema, '.', table_name), 'has its own column FTS_DOC_ID, on which an upgrade to 8.0.33 can crash. Try the upgrade on a copy.'
  FROM information_schema.columns WHERE BINARY column_name = 'FTS_DOC_ID'
  UNION ALL
  SELECT 'Blocks', CONCAT('foreign key ', id), 'has a name of more than 64 characters. Create it again with a shorter one.'
  FROM information_schema.innodb_sys_foreign WHERE CHAR_LENGTH(SUBSTRING(id, LOCATE('/', id) + 1)) > 64
  UNION ALL
  SELECT 'Blocks', CONCAT('foreign key ', k.constraint_name, ' of ', k.table_schema, '.', k.table_name), 'joins columns with different collations. Give both the same.'
  FROM information_schema.key_column_usage k JOIN information_schema.columns child USING (table_schema, table_name, column_name)
    JOIN information_schema.columns parent ON BINARY parent.table_schema = k.referenced_table_schema AND BINARY parent.table_name = k.referenced_table_name
      AND parent.column_name = k.referenced_column_name
  WHERE k.referenced_table_name IS NOT NULL AND BINARY child.table_name = k.table_name AND BINARY child.table_schema = k.table_schema
    AND child.collation_name <> parent.collation_name AND child.data_type NOT IN ('enum', 'set')
  UNION ALL
  SELECT 'Blocks', CONCAT('foreign key ', constraint_schema, '.', constraint_name), 'has a name that differs from another''s only in accents or case. Create it again with a new name.'
  FROM information_schema.referential_constraints GROUP BY BINARY constraint_schema, constraint_name HAVING COUNT(*) > 1
  UNION ALL
  SELECT 'Blocks', CONCAT('table ', table_schema, '.', table_name), 'has a column in the temporal format of MySQL 5.5. Rebuild it with ALTER TABLE and FORCE.'
  FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
  WHERE table_type = 'BASE TABLE' AND data_type IN ('time', 'datetime', 'timestamp') AND column_type LIKE '%5.5 binary format%'
  UNION ALL
  SELECT 'Blocks', CONCAT('trigger ', trigger_schema, '.', trigger_name), 'has no definer, or shares its name with another. Drop it, and create it again.'
  FROM information_schema.triggers GROUP BY BINARY trigger_schema, trigger_name HAVING COUNT(*) > 1 OR MIN(definer) = ''
  UNION ALL
  SELECT 'Blocks', CONCAT('event ', event_schema, '.', event_name), 'has no definer. Drop it, and create it again.'
  FROM information_schema.events WHERE definer = ''
  UNION ALL
  SELECT 'Blocks', CONCAT('index ', index_name, ' of ', table_schema, '.', table_name),
    CASE WHEN is_spatial THEN 'is a B-tree on a spatial column. Drop it, or make it a SPATIAL index.'
      WHEN bytes > 255 AND data_type IN ('tinytext', 'tinyblob') THEN 'has a prefix that is longer than its column. Shorten it to 255 bytes.'
      ELSE 'takes more than 767 bytes of a column. Give the table ROW_FORMAT = DYNAMIC.' END
  FROM (
    SELECT table_schema, table_name, index_name, engine, row_format, data_type, data_type REGEXP 'geom|point|linestring|polygon' AS is_spatial,
      COALESCE(sub_part, character_maximum_length) * COALESCE(maxlen, 1) AS bytes
    FROM information_schema.statistics JOIN information_schema.columns USING (table_schema, table_name, column_name)
      JOIN information_schema.tables USING (table_schema, table_name) LEFT JOIN information_schema.character_sets USING (character_set_name)
    WHERE index_type = 'BTREE' AND data_type NOT IN ('enum', 'set')
  ) AS part
  WHERE is_spatial OR engine = 'InnoDB' AND (bytes > 767 AND row_format IN ('Compact', 'Redundant') OR bytes > 255 AND data_type IN ('tinytext', 'tinyblob'))
  UNION ALL
  SELECT 'Warning', CONCAT('session ', id), 'is running DDL, which Aurora refuses during an upgrade. Let it finish.'
  FROM information_schema.processlist WHERE info REGEXP '^[[:space:]]*(alter|create|drop|rename|truncate|optimize)[[:space:]]'
) AS finding;
