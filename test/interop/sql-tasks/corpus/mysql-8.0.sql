-- Schemas of MySQL 8.0. Each is made in a database of its own, and judged by a real upgrade to 8.4.

--- a DOUBLE with AUTO_INCREMENT | breaks: 8.4 | names: AUTO_INCREMENT
CREATE TABLE t (id double AUTO_INCREMENT PRIMARY KEY);
--- a FLOAT with AUTO_INCREMENT | breaks: 8.4 | names: AUTO_INCREMENT
CREATE TABLE t (id float AUTO_INCREMENT PRIMARY KEY);
--- partitions by a primary key with a prefix | breaks: 8.4 | names: prefix
CREATE TABLE t (a varchar(50), b int, PRIMARY KEY (a(5), b)) PARTITION BY KEY () PARTITIONS 2;
--- partitions by a column of another index with a prefix | breaks: 8.4 | names: prefix
CREATE TABLE t (a varchar(50), KEY (a(5))) PARTITION BY KEY (a) PARTITIONS 2;
--- subpartitions by a column with a prefix
CREATE TABLE t (a varchar(50), b int, KEY (a(5))) PARTITION BY LIST (b) SUBPARTITION BY KEY (a) SUBPARTITIONS 2 (PARTITION one VALUES IN (1));
--- prefixes on other columns than those of the partitions
CREATE TABLE t (a varchar(50), aa int, PRIMARY KEY (a(5), aa)) PARTITION BY KEY (aa) PARTITIONS 2;
CREATE TABLE whole (a varchar(50) PRIMARY KEY, b text, KEY (b(5))) PARTITION BY KEY () PARTITIONS 2;
--- a foreign key to a key that is not unique
CREATE TABLE parent (id int AUTO_INCREMENT PRIMARY KEY, price float, KEY (price));
CREATE TABLE t (price float, FOREIGN KEY (price) REFERENCES parent (price));
--- a parameter named manual | breaks: 8.4 | names: MANUAL
CREATE PROCEDURE p(manual int) SELECT 1;
--- parallel in a trigger | breaks: 8.4 | names: PARALLEL | refusal: near 'parallel = 1'
CREATE TABLE t (a int); CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW UPDATE other SET parallel = 1;
--- qualify in an event | breaks: 8.4 | names: QUALIFY
CREATE EVENT e ON SCHEDULE EVERY 1 DAY DISABLE DO DELETE FROM qualify;
--- tablesample in a function | breaks: 8.4 | names: TABLESAMPLE
CREATE FUNCTION f() RETURNS int READS SQL DATA RETURN (SELECT max(tablesample) FROM t);
--- reserved words in tables, views, strings and comments
CREATE TABLE t (manual int, b int AS (manual + 1), CHECK (manual > 0), KEY ((manual * 2))) PARTITION BY HASH (manual) PARTITIONS 2;
CREATE VIEW v AS SELECT manual FROM t;
CREATE PROCEDURE p() SELECT t.manual, 'show slave status', `qualify` /* parallel */, rank() OVER () FROM t;
--- a call of a function named with a new keyword | breaks: 8.4 | names: AUTO
CREATE FUNCTION auto() RETURNS int DETERMINISTIC RETURN 1;
CREATE PROCEDURE p() SELECT auto();
--- SHOW MASTER STATUS | breaks: 8.4 | names: MASTER
CREATE PROCEDURE p() SHOW MASTER STATUS;
--- SHOW MASTER LOGS | breaks: 8.4 | names: MASTER
CREATE PROCEDURE p() SHOW MASTER LOGS;
--- RESET MASTER | breaks: 8.4 | names: MASTER
CREATE PROCEDURE p() RESET MASTER;
--- PURGE MASTER LOGS TO | breaks: 8.4 | names: MASTER
CREATE PROCEDURE p() PURGE MASTER LOGS TO 'a';
--- CHANGE MASTER | breaks: 8.4 | names: MASTER
CREATE PROCEDURE p() CHANGE MASTER TO MASTER_DELAY = 1;
--- CHANGE REPLICATION SOURCE TO MASTER_DELAY = 1 | breaks: 8.4 | names: MASTER_
CREATE PROCEDURE p() CHANGE REPLICATION SOURCE TO MASTER_DELAY = 1;
--- START REPLICA UNTIL MASTER_LOG_FILE = 'a', MASTER_LOG_POS = 4 | breaks: 8.4 | names: MASTER_
CREATE PROCEDURE p() START REPLICA UNTIL MASTER_LOG_FILE = 'a', MASTER_LOG_POS = 4;
--- STOP SLAVE | breaks: 8.4 | names: SLAVE
CREATE PROCEDURE p() STOP SLAVE;
--- START SLAVE | breaks: 8.4 | names: SLAVE
CREATE PROCEDURE p() START SLAVE;
--- RESET SLAVE ALL | breaks: 8.4 | names: SLAVE
CREATE PROCEDURE p() RESET SLAVE ALL;
--- SHOW SLAVE HOSTS | breaks: 8.4 | names: SLAVE
CREATE PROCEDURE p() SHOW SLAVE HOSTS;
--- FLUSH LOGS, HOSTS | breaks: 8.4 | names: FLUSH HOSTS
CREATE PROCEDURE p() FLUSH LOGS, HOSTS;
--- the new statements of replication, and columns named like the old
DELIMITER //
CREATE PROCEDURE p() BEGIN SHOW REPLICA STATUS; GRANT REPLICATION SLAVE ON *.* TO u; SELECT master, slave, hosts, master_host, start slave FROM t; INSERT LOW_PRIORITY INTO t VALUES (1); END//
--- a name between dollar signs | breaks: 8.4 | names: dollar
CREATE PROCEDURE p() SELECT $a$ FROM t;
--- a name that begins with a dollar sign
CREATE PROCEDURE p() SELECT $a, b$c$ FROM t;
--- a name that begins with two dollar signs | breaks: 8.4 | names: dollar
CREATE PROCEDURE p() SELECT $$a FROM t;
--- a column named full
CREATE PROCEDURE p() SELECT full FROM t full;
--- SET_USER_ID and removed variables
DELIMITER //
CREATE PROCEDURE p() BEGIN GRANT SET_USER_ID ON *.* TO u; SELECT wait_until_sql_thread_after_gtids('a'); END//
--- a removed variable that is read
CREATE PROCEDURE p() SELECT @@expire_logs_days;
--- a removed variable that is set
CREATE PROCEDURE p() SET GLOBAL expire_logs_days = 1;
--- a spatial index
CREATE TABLE t (g point NOT NULL SRID 0, SPATIAL KEY (g));
