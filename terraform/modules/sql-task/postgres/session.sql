-- Overrides what the database or the role may have set. With this search_path, no user's function is run by mistake.
SET statement_timeout = 0;
SET search_path = pg_catalog, pg_temp;
SET standard_conforming_strings = on;
SET quote_all_identifiers = off;
SET client_min_messages = error;
SET ROLE NONE;
SELECT count(set_config(name, '0', false)) AS ignored FROM pg_settings
WHERE name IN ('jit', 'transaction_timeout', 'idle_in_transaction_session_timeout', 'exit_on_error') \gset

-- A query ends in :report to print its rows of finding(level, message), one to a line. Every other query has a column
-- named ignored, by which check-queries tells it from the application's.
SELECT current_setting('server_version_num')::int / 10000 AS major,
  set_config('client_encoding', CASE WHEN getdatabaseencoding() IN ('SQL_ASCII', 'MULE_INTERNAL')
    THEN 'SQL_ASCII' ELSE 'UTF8' END, false) AS ignored,
  $$SELECT DISTINCT level || ': ' || regexp_replace(message, CASE getdatabaseencoding()
      WHEN 'UTF8' THEN '[\x01-\x1f\x7f-\x9f]' ELSE '[\x01-\x1f]' END, ' ', 'g')
    FROM finding AS f(level, message) ORDER BY 1$$ AS report \gset
