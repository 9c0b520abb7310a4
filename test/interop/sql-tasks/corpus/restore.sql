-- Schemas that pass pg_upgrade's checks, and then break its restore.

--- all of pg_stat_bgwriter | breaks: 17 | names: view public.v uses column pg_stat_bgwriter.checkpoints_timed
CREATE VIEW v AS SELECT * FROM pg_stat_bgwriter;
--- a removed column in the condition of a subquery | breaks: 15 | names: materialized view public.m
CREATE MATERIALIZED VIEW m AS WITH d AS (SELECT 1 AS one FROM pg_roles r JOIN pg_database d ON d.datdba = r.oid WHERE datlastsysoid > 0) TABLE d;
--- a removed column in a policy | breaks: 14 | names: policy p on table public.t
CREATE TABLE t (a int);
CREATE POLICY p ON t USING (EXISTS (SELECT FROM pg_stat_ssl WHERE compression));
--- a removed column in a rule | breaks: 18 | names: rule r on table public.t
CREATE TABLE t (a int);
CREATE RULE r AS ON INSERT TO t DO ALSO SELECT attcacheoff FROM pg_attribute;
--- a removed column of information_schema | breaks: 17 | names: view public.v
CREATE VIEW v AS SELECT domain_default FROM information_schema.element_types;
--- a removed column in an SQL-standard body | breaks: 18 | since: 14 | names: function public.f()
CREATE FUNCTION f() RETURNS bigint BEGIN ATOMIC SELECT wal_sync FROM pg_stat_wal; END;
--- a removed catalog | breaks: 13 | names: view public.v
CREATE VIEW v AS SELECT count(*) FROM pg_pltemplate;
--- pg_constraint.consrc | breaks: 12 | names: view public.v
CREATE VIEW v AS SELECT consrc FROM pg_constraint;
--- a removed function in a view | breaks: 15 | names: view public.v uses function pg_is_in_backup()
CREATE VIEW v AS SELECT pg_is_in_backup();
--- a removed function in a default | breaks: 15 | names: column a of table public.t
CREATE TABLE t (a timestamptz DEFAULT pg_backup_start_time());
--- a removed function in an argument's default | breaks: 17 | names: function public.f(bigint)
CREATE FUNCTION f(a bigint DEFAULT pg_stat_get_buf_written_backend()) RETURNS int LANGUAGE sql AS 'SELECT 1';
--- a removed function in a domain's check | breaks: 14 | names: constraint small
CREATE DOMAIN d AS bigint CONSTRAINT small CHECK (numeric_fac(VALUE) < 100);
--- a removed function as a constant | breaks: 15 | names: view public.v
CREATE VIEW v AS SELECT 'pg_start_backup'::regproc::oid;
--- a constant whose name gains an overload | breaks: 17 | names: view public.v
CREATE VIEW v AS SELECT 'random'::regproc::oid;
--- a removed cast in an index | breaks: 15 | names: index public.i
CREATE TABLE t (a path);
CREATE INDEX i ON t USING gist ((a::point));
--- the factorial operator in a generated column | breaks: 14 | since: 12 | names: column b of table public.t
CREATE TABLE t (a bigint, b numeric GENERATED ALWAYS AS (a !) STORED);
--- a removed operator in a trigger | breaks: 14 | names: trigger g on table public.t
CREATE TABLE t (a box, b box);
CREATE TRIGGER g BEFORE UPDATE ON t FOR EACH ROW WHEN (NEW.a ~ NEW.b) EXECUTE FUNCTION suppress_redundant_updates_trigger();
--- an operator on a removed function | breaks: 15 | names: operator public.<#>
CREATE OPERATOR <#> (leftarg = line, rightarg = box, function = dist_lb);
--- an aggregate on a removed function | breaks: 17 | names: public.mean(interval)
CREATE AGGREGATE mean(interval) (sfunc = interval_accum, stype = interval[], finalfunc = interval_avg, initcond = '{0,0}');
--- an aggregate that combines with array_cat | breaks: 14 | names: public.gather(anyelement)
CREATE FUNCTION step(anyarray, anyelement) RETURNS anyarray LANGUAGE sql AS 'SELECT $1';
CREATE AGGREGATE gather(anyelement) (sfunc = step, stype = anyarray, combinefunc = array_cat);
--- a function on a removed internal symbol | breaks: 14 | names: function public.f(text,text,integer)
CREATE FUNCTION f(text, text, int) RETURNS text LANGUAGE internal AS 'split_text';
--- a function in FROM that loses columns | breaks: 18 | since: 14 | names: view public.v
CREATE VIEW v AS SELECT wal_records FROM pg_stat_get_wal();
--- a function in FROM whose last column moves | breaks: 14 | names: pg_get_keywords.catdesc
CREATE VIEW v AS SELECT * FROM pg_get_keywords();
--- a view on a function that returns the rows of pg_stat_activity | breaks: 14 | names: pg_stat_activity.backend_type
CREATE FUNCTION f() RETURNS SETOF pg_stat_activity SECURITY DEFINER LANGUAGE sql AS 'TABLE pg_stat_activity';
CREATE VIEW v AS SELECT * FROM f();
--- a view on a function that returns the rows of pg_stat_bgwriter | breaks: 17 | names: the rows of pg_stat_bgwriter
CREATE FUNCTION f() RETURNS pg_stat_bgwriter LANGUAGE sql AS 'TABLE pg_stat_bgwriter';
CREATE VIEW v AS SELECT buffers_clean FROM f();
--- a removed column of a function's row | breaks: 15 | names: pg_database.datlastsysoid
CREATE FUNCTION f() RETURNS pg_database LANGUAGE sql AS 'TABLE pg_database';
CREATE VIEW v AS SELECT (f()).datlastsysoid;
--- a removed field of a function's result | breaks: 14 | names: view public.v
CREATE VIEW v AS SELECT (pg_stat_get_activity(NULL)).sslcompression;
--- a whole row of a sequence | breaks: 14 | names: view public.v
CREATE SEQUENCE s;
CREATE VIEW v AS SELECT row_to_json(s) FROM s;
--- a cast that becomes built in | breaks: 18 | names: cast from integer to bytea
CREATE CAST (int AS bytea) WITH FUNCTION int4send(int);
--- a grant on a removed function | breaks: 15 | names: pg_start_backup
GRANT EXECUTE ON FUNCTION pg_start_backup TO master;
--- a revoke on a function that gains an argument | breaks: 14 | names: pg_terminate_backend
REVOKE EXECUTE ON FUNCTION pg_terminate_backend FROM PUBLIC;
--- a grant on a removed column | breaks: 17 | names: pg_stat_bgwriter.buffers_backend
GRANT SELECT (buffers_backend) ON pg_stat_bgwriter TO master;
--- a function that sets a removed parameter | breaks: 16 | names: function public.f()
CREATE FUNCTION f() RETURNS int LANGUAGE sql SET force_parallel_mode = off AS 'SELECT 1';
--- a function that sets a name with a hyphen | breaks: 14 | names: function public.f()
CREATE FUNCTION f() RETURNS int LANGUAGE sql SET "request.x-user" = 'a' AS 'SELECT 1';
--- a database that sets a removed parameter | breaks: 16 | names: force_parallel_mode
ALTER DATABASE :"DBNAME" SET force_parallel_mode = on;
--- a role that sets a removed value in a database | breaks: 14 | names: ROLE master IN DATABASE
ALTER ROLE master IN DATABASE :"DBNAME" SET password_encryption = 'on';
--- an abbreviated storage parameter | breaks: 14 | since: 12 | names: table public.t
CREATE TABLE t (a int) WITH (vacuum_index_cleanup = 'f');
--- a table with the name of a multirange | breaks: 14 | names: public.price_multirange
CREATE TYPE price_range AS RANGE (subtype = numeric);
CREATE TABLE price_multirange (a int);
--- an index on the text of an interval | breaks: 15 | names: index public.i
CREATE TABLE t (a interval);
CREATE INDEX i ON t ((a::text));
--- an index whose function is no longer immutable | breaks: any | names: index public.i
CREATE FUNCTION f(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1; END';
CREATE TABLE t (a int);
CREATE INDEX i ON t (f(a));
ALTER FUNCTION f STABLE;
--- an index whose SQL function needs the search_path, one call down | breaks: any | names: index public.i calls public.middle
CREATE FUNCTION bottom(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1';
CREATE FUNCTION middle(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT bottom($1)';
CREATE FUNCTION top(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT public.middle($1)';
CREATE TABLE t (a int);
CREATE INDEX i ON t (top(a));
--- a generated column whose SQL function needs the search_path | breaks: any | since: 12 | names: public.top
CREATE FUNCTION bottom(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1';
CREATE FUNCTION top(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT bottom($1)';
CREATE TABLE t (a int, b int GENERATED ALWAYS AS (top(a)) STORED);
--- an inherited check whose SQL function needs the search_path | breaks: any | names: public.top
CREATE FUNCTION bottom(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1';
CREATE FUNCTION top(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT bottom($1)';
CREATE TABLE t (a int CHECK (top(a) > 0));
CREATE TABLE child () INHERITS (t);
--- a partition's check whose SQL function needs the search_path | breaks: any | names: public.top
CREATE FUNCTION bottom(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1';
CREATE FUNCTION top(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT bottom($1)';
CREATE TABLE t (a int) PARTITION BY LIST (a);
CREATE TABLE part PARTITION OF t (CHECK (top(a) > 0)) FOR VALUES IN (1);
--- IS DISTINCT FROM on hstore | breaks: any | names: trigger g on table public.t
CREATE EXTENSION hstore;
CREATE TABLE t (a hstore);
CREATE TRIGGER g BEFORE UPDATE ON t FOR EACH ROW WHEN (NEW.a IS DISTINCT FROM OLD.a) EXECUTE FUNCTION suppress_redundant_updates_trigger();
--- JOIN USING on ltree | breaks: any | names: view public.v
CREATE EXTENSION ltree;
CREATE TABLE t (a ltree);
CREATE VIEW v AS SELECT a FROM t x JOIN t y USING (a);
--- CASE on ltree | breaks: any | names: view public.v
CREATE EXTENSION ltree;
CREATE VIEW v AS SELECT CASE 'a'::ltree WHEN 'b' THEN 1 END;
--- a call that a later overload makes ambiguous | breaks: any | names: view public.v
CREATE FUNCTION f(int) RETURNS int LANGUAGE sql AS 'SELECT 1';
CREATE VIEW v AS SELECT f(1);
CREATE FUNCTION f(int, int DEFAULT 0) RETURNS int LANGUAGE sql AS 'SELECT 2';
--- a view on a function that was added to pg_catalog | breaks: any | names: view public.v
CREATE FUNCTION pg_catalog.mine() RETURNS int LANGUAGE sql AS 'SELECT 1';
CREATE VIEW v AS SELECT mine();
--- a generated column under an ordinary one | breaks: 16 | since: 12 | names: public.child.b
CREATE TABLE parent (a int, b int);
CREATE TABLE child (b int GENERATED ALWAYS AS (a + 1) STORED) INHERITS (parent);
--- a partition with an identity column | breaks: 17 | names: public.part.a
CREATE TABLE t (a int NOT NULL) PARTITION BY RANGE (a);
CREATE TABLE part (a int GENERATED ALWAYS AS IDENTITY);
ALTER TABLE t ATTACH PARTITION part DEFAULT;
--- a check with the name of a NOT NULL constraint | breaks: 18 | names: t_a_not_null
CREATE TABLE t (a int NOT NULL);
ALTER TABLE t ADD CONSTRAINT t_a_not_null CHECK (a IS NOT NULL) NOT VALID;
--- a foreign key between collations | breaks: 18 | since: 17 | names: public.child
CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE parent (a text COLLATE loose PRIMARY KEY);
CREATE TABLE child (a text REFERENCES parent);
--- an extension whose installer was dropped | breaks: any | until: 16 | names: extension pg_stat_statements
CREATE ROLE installer SUPERUSER;
SET ROLE installer;
CREATE EXTENSION pg_stat_statements;
RESET ROLE;
REASSIGN OWNED BY installer TO rdsadmin;
DROP ROLE installer;
--- an index on a function of an extension that needs a search_path | breaks: any | until: 15 | names: belongs to extension earthdistance
CREATE EXTENSION earthdistance CASCADE;
CREATE TABLE depot (north float8, east float8);
CREATE INDEX ON depot USING gist (ll_to_earth(north, east));
