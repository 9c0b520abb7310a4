-- Prints "readable" if this database has pg_stat_statements. It fails where the server has not loaded the library.
SET default_transaction_read_only = on;
SELECT format('SELECT ''readable'' FROM (SELECT count(*) FROM %s.pg_stat_statements(false)) AS counted', extnamespace::regnamespace) AS ignored
FROM pg_extension WHERE extname = 'pg_stat_statements' \gexec
