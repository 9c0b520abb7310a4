-- Schemas of MySQL 5.7. Each is made in a database of its own, and judged by a real upgrade to 8.0.

--- a partitioned MyISAM table | breaks: 8.0 | names: partitioned on MyISAM
CREATE TABLE t (a int) ENGINE MyISAM PARTITION BY HASH (a) PARTITIONS 2;
--- a partition in the system tablespace | breaks: 8.0 | names: shared tablespace
CREATE TABLE t (a int) PARTITION BY RANGE (a) (PARTITION one VALUES LESS THAN (3) TABLESPACE innodb_system);
--- a long element of an ENUM | breaks: 8.0 | names: 255 characters
SET @statement = CONCAT('CREATE TABLE t (a enum(''', REPEAT('x', 256), '''))');
PREPARE made FROM @statement; EXECUTE made;
--- a long element of a SET | breaks: 8.0 | names: 255 characters
SET @statement = CONCAT('CREATE TABLE t (a set(''a'', ''', REPEAT('x', 256), '''))');
PREPARE made FROM @statement; EXECUTE made;
--- elements of 255 characters
SET @statement = CONCAT('CREATE TABLE t (a enum(''', REPEAT('x', 255), '''), b set(''', REPEAT('é', 255), ''', ''', REPEAT('y', 255), ''') CHARSET utf8)');
PREPARE made FROM @statement; EXECUTE made;
--- a prefix index on a geometry | breaks: 8.0 | names: index prefixed | refusal: Incorrect prefix key
CREATE TABLE t (g geometry NOT NULL, KEY prefixed (g(10)));
--- a plain index on a point | breaks: 8.0 | names: index plain | refusal: Incorrect prefix key
CREATE TABLE t (g point NOT NULL, KEY plain (g));
--- a prefix index on a geometry in MyISAM | breaks: 8.0 | names: index prefixed | refusal: Incorrect prefix key
CREATE TABLE t (g geometry NOT NULL, KEY prefixed (g(10))) ENGINE MyISAM;
--- a long name that MySQL gave to a foreign key | breaks: 8.0 | names: 64 characters
CREATE TABLE parent (id int PRIMARY KEY);
CREATE TABLE t (a int, FOREIGN KEY (a) REFERENCES parent (id));
RENAME TABLE t TO nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn;
--- a view whose column is named after a long expression
CREATE VIEW v AS SELECT concat('nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn', 'a');
--- a generated column on DES_ENCRYPT | breaks: 8.0 | names: DES_ENCRYPT
CREATE TABLE t (a text, b blob AS (des_encrypt(a, 'key')));
--- a generated column on DECODE | breaks: 8.0 | names: DECODE
CREATE TABLE t (a blob, b blob AS (decode(a, 'key')) STORED);
--- a generated column on PASSWORD | breaks: 8.0 | names: PASSWORD
CREATE TABLE t (a text, b text AS (password(a)));
--- generated columns on old spatial functions, which are stored by their new names
CREATE TABLE t (g point, a text, b double AS (x(g)), c double AS (glength(g)), d geometry AS (geomfromtext(a)) STORED);
--- a generated column on a reserved word
CREATE TABLE t (rank int, b int AS (rank + 1), c text AS (concat('encode(', rank)));
--- partitions by an unquoted reserved word | breaks: 8.0 | names: RANK | refusal: near ') PARTITIONS 3'
CREATE TABLE t (rank int) PARTITION BY HASH (rank) PARTITIONS 3;
--- subpartitions by an unquoted reserved word | breaks: 8.0 | names: GROUPS | refusal: near 'groups)
CREATE TABLE t (a int, groups int) PARTITION BY LIST (a) SUBPARTITION BY HASH (groups) (PARTITION one VALUES IN (1));
--- partitions by a quoted reserved word
CREATE TABLE t (rank int) PARTITION BY HASH (`rank`) PARTITIONS 2;
--- partitions by the columns of a reserved word | breaks: 8.0 | names: RANK | refusal: near 'rank) (PARTITION
CREATE TABLE t (rank int) PARTITION BY RANGE COLUMNS (rank) (PARTITION one VALUES LESS THAN (3));
--- partitions by the columns of a quoted reserved word, whose quotes are not stored | breaks: 8.0 | names: LEAD | refusal: near 'lead)
CREATE TABLE t (lead int) PARTITION BY RANGE COLUMNS (`lead`) (PARTITION one VALUES LESS THAN (3));
--- partitions by the key of a reserved word | breaks: 8.0 | names: RANK | refusal: near 'rank) PARTITIONS 2'
CREATE TABLE t (rank int) PARTITION BY KEY (rank) PARTITIONS 2;
--- a partition named with a reserved word | breaks: 8.0 | names: SYSTEM | refusal: near 'system VALUES
CREATE TABLE t (a int) PARTITION BY LIST (a) (PARTITION system VALUES IN (1));
--- a four-byte character in the comment of a table | breaks: 8.0 | names: comment
SET NAMES utf8; SET sql_mode = '';
CREATE TABLE t (a int) COMMENT 'done 🎉';
--- a four-byte character in the comment of a column | breaks: 8.0 | names: comment
SET NAMES utf8; SET sql_mode = '';
CREATE TABLE t (a int COMMENT 'done 🎉');
--- a four-byte character in the comment of an index | breaks: 8.0 | names: comment
SET NAMES utf8; SET sql_mode = '';
CREATE TABLE t (a int, KEY (a) COMMENT 'done 🎉');
--- a four-byte character in the comment of a partition | breaks: 8.0 | names: comment
SET NAMES utf8; SET sql_mode = '';
CREATE TABLE t (a int) PARTITION BY LIST (a) (PARTITION one VALUES IN (1) COMMENT 'done 🎉');
--- a four-byte character in the body of a routine | breaks: 8.0 | names: character
SET NAMES utf8; SET sql_mode = '';
CREATE PROCEDURE p() SELECT 'done 🎉' AS a;
--- a four-byte character in the body of a routine, sent as utf8mb4
CREATE PROCEDURE p() SELECT 'done 🎉' AS a;
--- a four-byte character in a trigger | breaks: 8.0 | names: character | refusal: Failed to update triggers
SET NAMES utf8; SET sql_mode = '';
CREATE TABLE t (a text); CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET NEW.a = 'done 🎉';
--- a four-byte character in a view | breaks: 8.0 | names: character
SET NAMES utf8; SET sql_mode = '';
CREATE VIEW v AS SELECT 'done 🎉' AS a;
--- a four-byte character in a view, sent as utf8mb4
CREATE VIEW v AS SELECT 'done 🎉' AS a;
--- a four-byte character in an event | breaks: 8.0 | names: character | refusal: none
SET NAMES utf8; SET sql_mode = '';
CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO SELECT 'done 🎉' AS a;
--- a four-byte character in a generated column | breaks: 8.0 | names: character
CREATE TABLE t (a text, b text AS (concat(a, '🎉'))) CHARSET utf8mb4;
--- comments and code with characters of up to three bytes
CREATE TABLE t (a int COMMENT 'é 象?', KEY (a) COMMENT '象?') COMMENT 'done?';
CREATE VIEW v AS SELECT 'é 象?' AS a; CREATE PROCEDURE p() SELECT 'é 象?';
SET NAMES latin1; CREATE PROCEDURE old() SELECT 'é';
--- a parameter named with a reserved word | breaks: 8.0 | names: GROUPS
CREATE PROCEDURE p(groups int) SELECT 1;
--- a variable named row | breaks: 8.0 | names: ROW
DELIMITER //
CREATE PROCEDURE p() BEGIN DECLARE row int; END//
--- an alias named function | breaks: 8.0 | names: FUNCTION
CREATE PROCEDURE p() SELECT 1 AS function;
--- a column named system | breaks: 8.0 | names: SYSTEM
CREATE PROCEDURE p() UPDATE t SET a = 1 WHERE a = system;
--- a column named cube | breaks: 8.0 | names: CUBE
CREATE PROCEDURE p() SELECT cube FROM t;
--- a column named intersect | breaks: 8.0 | names: INTERSECT
CREATE PROCEDURE p() SELECT intersect FROM t;
--- a label named import | breaks: 8.0 | names: IMPORT
CREATE PROCEDURE p() import: BEGIN END;
--- a variable named persist | breaks: 8.0 | names: PERSIST
DELIMITER //
CREATE PROCEDURE p() BEGIN DECLARE persist int; SET persist = 1; END//
--- a variable named session | breaks: 8.0 | names: SESSION
DELIMITER //
CREATE PROCEDURE p() BEGIN DECLARE session int; SET session = 1; END//
--- a call of a function named with a new keyword | breaks: 8.0 | names: ACTIVE
CREATE FUNCTION active(a int) RETURNS int DETERMINISTIC RETURN a;
CREATE PROCEDURE p() SELECT active(1);
--- a reserved word in a function | breaks: 8.0 | names: LEAD
CREATE FUNCTION f(a int) RETURNS int READS SQL DATA RETURN (SELECT max(lead) FROM t);
--- a reserved word in a trigger | breaks: 8.0 | names: RANK | refusal: near 'rank) VALUES
CREATE TABLE t (rank int);
CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW INSERT INTO other (rank) VALUES (NEW.rank);
--- a reserved word in an event | breaks: 8.0 | names: WINDOW
CREATE EVENT e ON SCHEDULE EVERY 1 DAY DISABLE DO DELETE FROM window;
--- a trigger named with a reserved word | breaks: 8.0 | names: RANK | refusal: near 'rank BEFORE
CREATE TABLE t (a int); CREATE TRIGGER rank BEFORE INSERT ON t FOR EACH ROW SET NEW.a = 1;
--- a trigger on a table named with a reserved word | breaks: 8.0 | names: SYSTEM | refusal: near 'system FOR
CREATE TABLE system (a int); CREATE TRIGGER g BEFORE INSERT ON system FOR EACH ROW SET NEW.a = 1;
--- a trigger whose reserved names are quoted
CREATE TABLE system (a int); CREATE TRIGGER `rank` BEFORE INSERT ON `system` FOR EACH ROW SET NEW.a = 1;
--- a reserved word after a string that ends in a backslash | breaks: 8.0 | names: RANK
SET sql_mode = 'NO_BACKSLASH_ESCAPES';
CREATE PROCEDURE p() SELECT 'a\', rank, 'b' FROM t;
--- a reserved word in a comment that MySQL runs | breaks: 8.0 | names: RANK
CREATE PROCEDURE p() SELECT a /*!50000 , rank */ FROM t;
--- reserved words that are quoted, qualified or in comments
DELIMITER //
CREATE PROCEDURE rank(`rows` int) BEGIN
  -- it's the rank
  # over the "window
  SELECT `rank`, t.lead, system.a, @over, 'it''s \' empty', "lag", ranking, 1of /* of */ FROM t;
END//
--- reserved words in their old roles
DELIMITER //
CREATE PROCEDURE p() BEGIN SELECT ROW(1, 2) = ROW (1, 2); SHOW FUNCTION STATUS; SHOW CREATE FUNCTION f; GRANT EXECUTE ON FUNCTION f TO u; SET time_zone = SYSTEM; SET binlog_format = ROW; SET SESSION sql_mode = ''; END//
--- new keywords as the names of tables
CREATE FUNCTION role() RETURNS int DETERMINISTIC RETURN 1;
DELIMITER //
CREATE PROCEDURE p() BEGIN INSERT INTO role (description) VALUES (1); CALL history(); CREATE TEMPORARY TABLE path (url text, KEY url (url(5))); END//
--- GROUP BY with DESC in a routine | breaks: 8.0 | names: GROUP BY
CREATE PROCEDURE p() SELECT a FROM t GROUP BY coalesce(a, b), c + 1 DESC;
--- GROUP BY with DESC in a view | breaks: 8.0 | names: GROUP BY
CREATE TABLE t (a int); CREATE VIEW v AS SELECT a FROM t GROUP BY a DESC;
--- ORDER BY with DESC after GROUP BY
DELIMITER //
CREATE PROCEDURE p() BEGIN SELECT a FROM t GROUP BY a, group_concat(b ORDER BY b DESC) ORDER BY a DESC; SELECT a FROM (SELECT a FROM t GROUP BY a) d ORDER BY a ASC; SELECT a FROM t GROUP BY a; DESC t; END//
--- PASSWORD in a routine | breaks: 8.0 | names: PASSWORD
CREATE PROCEDURE p() SELECT password('a');
--- PASSWORD in a view | breaks: 8.0 | names: PASSWORD
CREATE VIEW v AS SELECT password('a') AS a;
--- other removed functions in a routine and a view
CREATE PROCEDURE p() SELECT encode('a', 'b'), astext(g) FROM t;
CREATE VIEW v AS SELECT encode('a', 'b') AS a;
--- a column named password
DELIMITER //
CREATE PROCEDURE p() BEGIN SELECT password FROM t; CREATE TEMPORARY TABLE u (password text, KEY password (password(5))); END//
--- SQL_CACHE in a routine | breaks: 8.0 | names: SQL_CACHE
CREATE PROCEDURE p() SELECT SQL_CACHE * FROM t;
--- SQL_CACHE before a lone column
CREATE PROCEDURE p() SELECT SQL_CACHE a FROM t;
--- SQL_CACHE in a view | breaks: 8.0 | names: SQL_CACHE
CREATE TABLE t (a int); CREATE VIEW v AS SELECT SQL_CACHE a FROM t;
--- RESET QUERY CACHE | breaks: 8.0 | names: query cache
CREATE PROCEDURE p() RESET QUERY CACHE;
--- FLUSH DES_KEY_FILE | breaks: 8.0 | names: DES_KEY_FILE
CREATE PROCEDURE p() FLUSH DES_KEY_FILE;
--- NULL written with a backslash | breaks: 8.0 | names: NULL
CREATE PROCEDURE p() SELECT \N;
--- PROCEDURE ANALYSE | breaks: 8.0 | names: ANALYSE
CREATE PROCEDURE p() SELECT a FROM t PROCEDURE ANALYSE();
--- EXPLAIN EXTENDED | breaks: 8.0 | names: EXPLAIN
CREATE PROCEDURE p() EXPLAIN EXTENDED SELECT 1;
--- GRANT with a password | breaks: 8.0 | names: GRANT
CREATE PROCEDURE p() GRANT SELECT ON a.* TO u IDENTIFIED BY 'secret';
--- GRANT with a limit | breaks: 8.0 | names: GRANT
CREATE PROCEDURE p() GRANT SELECT ON a.* TO u WITH MAX_USER_CONNECTIONS 5;
--- IDENTIFIED BY PASSWORD | breaks: 8.0 | names: IDENTIFIED BY PASSWORD
CREATE PROCEDURE p() CREATE USER u IDENTIFIED BY PASSWORD '*0000000000000000000000000000000000000000';
--- a table name that begins with a dot | breaks: 8.0 | names: dot
CREATE PROCEDURE p() SELECT a FROM .t;
--- a removed sql_mode, zero dates and old row formats
SET sql_mode = 'NO_AUTO_CREATE_USER,ORACLE';
CREATE PROCEDURE p() SELECT "rank" FROM t;
SET sql_mode = '';
CREATE TABLE t (a datetime DEFAULT '0000-00-00', b varchar(255) CHARSET utf8, g geometry NOT NULL, KEY (b), SPATIAL KEY (g)) ROW_FORMAT COMPACT;
CREATE TABLE wide (a varchar(300) CHARSET utf8, KEY (a)) ROW_FORMAT DYNAMIC;
CREATE TABLE catalogs (a int) ENGINE MyISAM PACK_KEYS 1;
--- a view on a dropped table
CREATE TABLE t (a int); CREATE VIEW v AS SELECT a FROM t; DROP TABLE t;
--- a view on a removed table of information_schema
CREATE VIEW v AS SELECT lock_id FROM information_schema.innodb_locks;
--- a foreign key to a dropped table
CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE t (a int, FOREIGN KEY (a) REFERENCES parent (id));
SET foreign_key_checks = 0; DROP TABLE parent;
--- foreign keys whose names differ by an accent | breaks: 8.0 | names: foreign key
CREATE TABLE parent (id int PRIMARY KEY);
CREATE TABLE t (a int, CONSTRAINT resume FOREIGN KEY (a) REFERENCES parent (id));
CREATE TABLE other (a int, CONSTRAINT résumé FOREIGN KEY (a) REFERENCES parent (id));
--- triggers whose names differ by case | breaks: 8.0 | names: trigger | refusal: SAME' for key
CREATE TABLE t (a int); CREATE TRIGGER same BEFORE INSERT ON t FOR EACH ROW SET NEW.a = 1;
CREATE TRIGGER SAME BEFORE UPDATE ON t FOR EACH ROW SET NEW.a = 1;
--- a full-text index and a dropped one
CREATE TABLE t (a text, b text, FULLTEXT (a)); ALTER TABLE t ADD FULLTEXT gone (b); ALTER TABLE t DROP KEY gone;
--- an empty default on a text column
SET sql_mode = ''; CREATE TABLE t (a text NOT NULL DEFAULT '', b blob DEFAULT '');
--- tables of other engines
CREATE TABLE t (a int NOT NULL) ENGINE CSV; CREATE TABLE m (a int) ENGINE MEMORY; CREATE TABLE r (a int) ENGINE ARCHIVE;
--- a removed variable that is read
CREATE PROCEDURE p() SELECT @@tx_isolation;
--- a removed variable that is set
CREATE PROCEDURE p() SET GLOBAL query_cache_size = 0;
--- a removed variable in a view
CREATE VIEW v AS SELECT 1 AS a FROM information_schema.global_variables;
--- INTO before a UNION in parentheses
CREATE PROCEDURE p() (SELECT 1) UNION (SELECT 2 INTO @a);
--- a locking read before UNION | breaks: 8.0 | names: UNION
CREATE PROCEDURE p() SELECT 1 FROM t FOR UPDATE UNION SELECT 2;
--- SRID in a routine | breaks: 8.0 | names: SRID
CREATE PROCEDURE p() SELECT srid(g) FROM t;
--- CONTAINS in a routine | breaks: 8.0 | names: CONTAINS
CREATE PROCEDURE p() CONTAINS SQL SELECT contains(a, b) FROM t;
--- a column named session, and partitions named with old keywords
CREATE PROCEDURE p() UPDATE t SET session = 1, local = 2;
CREATE TABLE t (rows int, password text, KEY (password(5))) PARTITION BY RANGE COLUMNS (rows) (PARTITION function VALUES LESS THAN (3));
--- four-byte characters in comments, a default and an ENUM, sent as utf8mb4
CREATE TABLE t (a varchar(9) DEFAULT '🎉' COMMENT '🎉', b enum('🎉', 'b'), c varbinary(2) DEFAULT 0xFFFE) CHARSET utf8mb4 COMMENT '🎉';
--- four-byte characters in a trigger and an event, sent as utf8mb4
CREATE TABLE t (a text) CHARSET utf8mb4; CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET NEW.a = '🎉';
CREATE EVENT e ON SCHEDULE EVERY 1 DAY DISABLE DO SELECT '🎉' AS a;
--- a four-byte character in a comment within a routine | breaks: 8.0 | names: character
SET NAMES utf8; SET sql_mode = '';
CREATE PROCEDURE p() SELECT /* 🎉 */ 1;
--- columns whose names differ by an accent
CREATE TABLE t (resume int, résumé int);
--- indexes whose names differ by an accent
CREATE TABLE t (a int, b int, KEY resume (a), KEY résumé (b));
--- partitions whose names differ by an accent | breaks: 8.0 | names: only in accents
CREATE TABLE t (a int) PARTITION BY LIST (a) (PARTITION resume VALUES IN (1), PARTITION résumé VALUES IN (2));
--- a view whose columns differ by an accent
CREATE VIEW v AS SELECT 1 AS resume, 2 AS résumé;
--- a partition with accents in its comment
CREATE TABLE t (a int) PARTITION BY LIST (a) (PARTITION one VALUES IN (1) COMMENT 'été 象象?');
--- an ENUM of bytes that are no text
CREATE TABLE t (a enum(0xFFFE, 'b') CHARSET binary);
--- an ENUM with a four-byte character and one with equal elements
SET NAMES utf8; SET sql_mode = '';
CREATE TABLE t (a enum('🎉', 'b') CHARSET utf8, b enum('a', 'A'));
--- rows that are too wide for their format
SET innodb_strict_mode = 0; SET SESSION group_concat_max_len = 9999;
SELECT CONCAT('CREATE TABLE t (', GROUP_CONCAT('c', id, ' text'), ') ROW_FORMAT COMPACT') INTO @statement FROM information_schema.collations WHERE id < 30;
PREPARE made FROM @statement; EXECUTE made; SET innodb_strict_mode = DEFAULT;
--- a foreign key between strings of different lengths
CREATE TABLE parent (id varchar(20) PRIMARY KEY); CREATE TABLE t (a char(9), FOREIGN KEY (a) REFERENCES parent (id));
--- a foreign key between different character sets | breaks: 8.0 | names: collation
SET foreign_key_checks = 0;
CREATE TABLE t (a varchar(9) CHARSET latin1, FOREIGN KEY (a) REFERENCES parent (id));
CREATE TABLE parent (id varchar(20) CHARSET latin1 PRIMARY KEY);
ALTER TABLE parent MODIFY id varchar(20) CHARSET utf8mb4;
--- a routine and a view in latin1
SET NAMES latin1; SET @statement = CONCAT('CREATE VIEW v AS SELECT ''', _latin1 0xE9, ''' AS a');
PREPARE made FROM @statement; EXECUTE made; CREATE PROCEDURE p() SELECT '🎉';
--- a function that returns a long ENUM element | breaks: 8.0 | names: 255 characters
CREATE FUNCTION f() RETURNS enum('xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx') DETERMINISTIC RETURN 1;
--- a parameter with a long SET element | breaks: 8.0 | names: 255 characters
CREATE PROCEDURE p(a set('a', 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx')) SELECT 1;
--- views with a subquery, a UNION and nested joins
CREATE TABLE t (a int); CREATE VIEW v AS (SELECT a FROM t LIMIT 1) UNION SELECT (SELECT max(a) FROM t) FROM DUAL ORDER BY 1 DESC;
CREATE VIEW joined AS SELECT x.a FROM (t x, t y) LEFT JOIN (t z) ON z.a = x.a GROUP BY x.a WITH ROLLUP;
--- a generated column on DES_DECRYPT | breaks: 8.0 | names: DES_DECRYPT
CREATE TABLE t (a text, b blob AS (des_decrypt(des_encrypt(a, 'key'), 'key')) STORED);
--- a view with a column name that ends in a space
CREATE VIEW v AS SELECT 'a ', ' ', '';
--- a MERGE table, and a table in a general tablespace
CREATE TABLE t (a int) ENGINE MyISAM; CREATE TABLE merged (a int) ENGINE MERGE UNION (t);
CREATE TABLE shared (a int) TABLESPACE innodb_system;
--- partitions that are in the system tablespace without having asked for it
SET GLOBAL innodb_file_per_table = 0; CREATE TABLE t (a int) PARTITION BY HASH (a) PARTITIONS 2; SET GLOBAL innodb_file_per_table = 1;
--- a partitioned ARCHIVE table | breaks: 8.0 | names: partitioned on ARCHIVE
CREATE TABLE t (a int) ENGINE ARCHIVE PARTITION BY HASH (a) PARTITIONS 2;
--- an index with the name of InnoDB's own
CREATE TABLE t (a int, KEY GEN_CLUST_INDEX (a)) ENGINE MyISAM;
--- partitions in a table that names the system tablespace | breaks: 8.0 | names: shared tablespace
CREATE TABLE t (a int) TABLESPACE innodb_system PARTITION BY HASH (a) PARTITIONS 2;
