-- Names the indexes that an upgrade may have left wrong. Rebuilding takes time and space, so when to do it is left to you.
SELECT CASE WHEN :major >= 15 THEN 'datcollversion <> pg_database_collation_actual_version(oid)' ELSE 'false' END AS has_new_collation, 0 AS ignored \gset
WITH finding AS (
  SELECT 'Warning', format('the version of its collation has changed. Run REINDEX DATABASE %I, then ALTER DATABASE %1$I REFRESH COLLATION VERSION.', datname)
  FROM pg_database WHERE datname = current_database() AND :has_new_collation
  UNION ALL
  SELECT 'Warning', format('index %s %s. Run REINDEX INDEX CONCURRENTLY %1$s%3$s.', indexrelid::regclass, problem, afterwards)
  FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_database d ON datname = current_database(), LATERAL (
    SELECT 'uses a collation whose version has changed', format(', then ALTER COLLATION %s.%I REFRESH VERSION', collnamespace::regnamespace, collname)
    FROM pg_collation l WHERE CASE WHEN l.oid = ANY (indcollation) THEN collversion <> pg_collation_actual_version(l.oid) END
    UNION ALL
    SELECT 'is an invalid hash index, as after an upgrade from 9.6', '' FROM pg_am a WHERE a.oid = relam AND amname = 'hash' AND NOT indisvalid
    UNION ALL
    SELECT 'is for text search, which folds letter case differently from PostgreSQL 18 if it was built before', ''
    FROM pg_opclass o WHERE o.oid = ANY (indclass) AND opcname ~ '^tsvector_ops$|_trgm_ops$' AND :major >= 18 AND to_jsonb(d) ->> 'datlocprovider' <> 'c'
  ) AS why(problem, afterwards)
  WHERE indexrelid >= 16384
) :report;
