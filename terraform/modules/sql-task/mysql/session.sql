-- Each query gives one line for a finding: its level, the object and the fix.
SET SESSION TRANSACTION READ ONLY;
-- A client of 8.0 asks for a collation that 5.7 lacks, and would get the server's default character set.
SET NAMES utf8mb4;
SET SESSION sql_mode = '', max_execution_time = 0, sql_select_limit = 18446744073709551615, sql_big_selects = 1;
-- information_schema hides what the user has no right to, so stop here unless this is an administrator.
SELECT 1 FROM mysql.user LIMIT 0;
