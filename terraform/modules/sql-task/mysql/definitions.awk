# Finds what the parser of 8.0 or 8.4 refuses in the definitions that SHOW CREATE prints. It takes the variables to80
# and to84, which say whether the upgrade passes that version, and server.
function words(list, set, value,    all, at) {
  split(list, all, " ")
  for (at in all) set[all[at]] = value
}

function say(level, text) {
  if (!said[object, text]++) print level ": " object " " text
}

function block(what, version, fix) {
  say("Blocks", "uses " what ", which MySQL " version " refuses. " fix)
}

function is_utf8mb3(text) {
  gsub(/[\302-\337][\200-\277]|[\340-\357][\200-\277][\200-\277]/, "", text)
  return text !~ /[\200-\377]/
}

# Splits SQL into token[1] to token[count], without its comments. A word is put in capitals. A name that cannot be a
# keyword becomes <name>, a string <text> or <bad text>, and a number <number>.
function read_tokens(whole, mode,    at, last, window, sql, first, size, kind) {
  count = 0
  last = length(whole)
  at = 1
  window = 40
  while (at <= last) {
    # A match takes time by the length of its text, so it gets a window, which grows until the token fits.
    sql = substr(whole, at, window)
    first = substr(sql, 1, 1)
    kind = ""
    if (match(sql, /^([ \t\r\n\f\v]+|(#|--[ \t\r])[^\n]*|--\n|\/\*![0-9]*|\*\/)/)) size = RLENGTH
    else if (sql ~ /^\/\*/) size = index(substr(sql, 3) "*/", "*/") + 3
    else if (first == "`" || first == "\"" || first == "\047") {
      kind = first == "`" || first == "\"" && mode ~ /ANSI_QUOTES/ ? "<name>" : "<text>"
      if (kind == "<name>" || mode ~ /NO_BACKSLASH_ESCAPES/) match(sql, "^(" first "[^" first "]*" first ")+")
      else match(sql, "^(" first "([^" first "\\\\]|\\\\.)*" first ")+")
      size = RSTART ? RLENGTH : length(sql)
      if (kind == "<text>" && !is_utf8mb3(substr(sql, 1, size))) kind = "<bad text>"
    } else if (match(sql, /^@+[A-Za-z0-9_$.\200-\377]*|^[A-Za-z0-9_$\200-\377]+|^\\N|^:=/)) {
      size = RLENGTH
      kind = toupper(substr(sql, 1, size))
      if (kind ~ /^[0-9]+$/) kind = "<number>"
      else if (kind == ":=") kind = "="
      else if (count && token[count] == "." || substr(sql, size + 1, 2) ~ /^\.[A-Za-z0-9_$\200-\377]/) kind = "<name>"
    } else {
      size = 1
      kind = first
    }
    if (size > window - 3 && at + window <= last) {
      window *= 4
      continue
    }
    if (kind != "") token[++count] = kind
    at += size
    window = 40
  }
  token[0] = token[count + 1] = token[count + 2] = ";"
}

# Whether a word that 8.0 reserves stands in a role that it already had as a keyword.
function is_keyword_here(word, before, after) {
  if (word == "ROW" && (after == "(" || before == "EACH")) return 1
  if (word == "ROW" || word == "SYSTEM") return in_set && before == "=" && after ~ /^[;,]$/
  return word == "FUNCTION" && (before ~ /^(AGGREGATE|ALTER|CREATE|DROP|ON|SHOW)$/ || kind == "function" && !has_header++)
}

function check_call(word, argument) {
  if (to80 && word ~ /^(PASSWORD|CONTAINS|SRID)$/ && argument != "<number>") block("the function " word, "8.0", "Rewrite it.")
  else if (word in stored_function) {
    if (word in new_keyword) block("the function " word " without backticks", new_keyword[word], "Put its name in backticks.")
  } else if (to80 && word ~ removed_functions && argument != "<number>") {
    if (kind == "table") block("the function " word " in a generated column", "8.0", "Drop the column, or make it a plain one.")
    else say("Warning", "calls " word ", which MySQL 8.0 removed. Rewrite it, or it fails when it runs, and RDS may refuse the upgrade.")
  }
}

function check_tokens(    at, word, before, after, depth, grouping, writes, generated) {
  in_set = has_header = depth = 0
  for (at = 1; at <= count; at++) {
    word = token[at]; before = token[at - 1]; after = token[at + 1]
    if (word == "(") grouping[++depth] = 0
    else if (word == ")") depth--
    else if (word == "BY") grouping[depth] = before == "GROUP"
    else if (word ~ /^(;|HAVING|LIMIT|UNION)$/) grouping[depth] = 0
    if (word ~ /^(;|EACH|THEN|DO)$/) in_set = writes = 0
    else if (word ~ /^(INSERT|REPLACE|UPDATE)$/ && after != "(") writes = 1
    else if (word == "SET") in_set = !writes
    if (word ~ /^(ALWAYS|STORED|VIRTUAL)$/) generated = word == "ALWAYS"

    if (word in reserved && !(reserved[word] == "8.0" && is_keyword_here(word, before, after)))
      block("the reserved word " word " as a name", reserved[word], kind == "table" ? "Rename that column or partition." : "Create it again with the word in backticks.")
    if (after == "(" && before !~ /^(CALL|EXISTS|IGNORE|INDEX|INSERT|INTO|KEY|REFERENCES|REPLACE|TABLE|UNIQUE|WITH)$/) check_call(word, token[at + 2])
    if (word ~ removed_variables) say("Warning", "uses the variable " tolower(word) ", which the new version lacks. Rewrite it, or it fails when it runs.")
    if (to84 && word ~ /^\$[^$]*\$/) block("a name that begins with a pair of dollar signs", "8.4", "Put it in backticks.")
    if (!to80) continue
    if (word ~ /^(ASC|DESC)$/ && grouping[depth]) block("GROUP BY with ASC or DESC", "8.0", "Sort with ORDER BY.")
    if (word ~ /^(CLONE|IMPORT|RESTART)$/ && after == ":") block("the label " word, "8.0", "Rename it.")
    if (word ~ /^(GLOBAL|LOCAL|PERSIST|PERSIST_ONLY|SESSION)$/ && in_set && before ~ /^(SET|,)$/ && after == "=") block("a variable named " word, "8.0", "Rename it.")
    if (word == "SQL_CACHE") {
      # The parser takes it for a column, and the one name after it for an alias.
      if (after ~ /^([A-Z_]|<name>)/ && token[at + 2] ~ /^(,|;|FROM|INTO)$/) say("Warning", "uses SQL_CACHE, which MySQL 8.0 removed. Leave it out, or the statement fails when it runs.")
      else block("SQL_CACHE", "8.0", "Leave it out.")
    }
    if (word == "<bad text>" && kind == "table") {
      if (before == "COMMENT" || before == "=" && token[at - 2] == "COMMENT") block("a comment with " bad_character, "8.0", "Change the comment.")
      else if (generated) block("a generated column with " bad_character, "8.0", "Write that character in hexadecimal.")
    }
  }
}

function removed(version, pattern, what, fix) {
  if (statements ~ " (" pattern ") ") block(what, version, fix)
}

function check_statements(    at) {
  statements = " "
  for (at = 1; at <= count + 1; at++) statements = statements token[at] " "
  if (to80) {
    removed("8.0", "(FLUSH|RESET) ([^;]* )?QUERY CACHE", "the query cache", "Leave that statement out.")
    removed("8.0", "FLUSH ([^;]* )?DES_KEY_FILE", "FLUSH DES_KEY_FILE", "Leave that statement out.")
    removed("8.0", "\\\\N", "a backslash and N for NULL", "Write NULL.")
    removed("8.0", "PROCEDURE ANALYSE [(]", "PROCEDURE ANALYSE", "Leave it out.")
    removed("8.0", "(EXPLAIN|DESC|DESCRIBE) (EXTENDED|PARTITIONS) (SELECT|INSERT|UPDATE|DELETE|REPLACE|[(])", "EXPLAIN with EXTENDED or PARTITIONS", "Leave that word out.")
    removed("8.0", "GRANT [^;]* TO [^;]*(IDENTIFIED|REQUIRE|MAX_[A-Z]+_(PER_HOUR|CONNECTIONS))", "GRANT with a password, a limit or REQUIRE", "Set those with CREATE USER or ALTER USER.")
    removed("8.0", "IDENTIFIED BY PASSWORD", "IDENTIFIED BY PASSWORD", "Use IDENTIFIED WITH and AS.")
    removed("8.0", "(FROM|JOIN|INTO|UPDATE|TABLE) [.] <name>", "a table name that begins with a dot", "Leave the dot out.")
    removed("8.0", "(FOR UPDATE|SHARE MODE) UNION", "a locking read before UNION", "Put that SELECT in parentheses.")
    removed("8.0", "UPGRADE DATA DIRECTORY NAME", "UPGRADE DATA DIRECTORY NAME", "Leave that statement out.")
  }
  if (to84) {
    removed("8.4", "SHOW SLAVE (STATUS|HOSTS)|(START|STOP|RESET) SLAVE (;|ALL|FOR|IO_THREAD|SQL_THREAD|UNTIL|USER)", "a statement with SLAVE", "Write it with REPLICA.")
    removed("8.4", "SHOW MASTER (STATUS|LOGS)|PURGE MASTER LOGS|RESET MASTER (;|,|TO)|CHANGE MASTER TO", "a statement with MASTER", "Use its successor, or send it with PREPARE until the upgrade.")
    removed("8.4", "(REPLICATION SOURCE TO|REPLICA [^;]*UNTIL) ([^;]* )?(GET_)?MASTER_[A-Z_]+ =", "an option that begins with MASTER_", "Write it with SOURCE_.")
    removed("8.4", "FLUSH (LOCAL |NO_WRITE_TO_BINLOG )?(([A-Z_]+ )?(LOGS|PRIVILEGES|STATUS|USER_RESOURCES|OPTIMIZER_COSTS) , )*HOSTS", "FLUSH HOSTS", "Truncate performance_schema.host_cache instead.")
  }
}

# Undoes the escapes with which the client keeps a value on one line.
function unescaped(text) {
  gsub(/\\\\/, "\001", text)
  gsub(/\\n/, "\n", text)
  gsub(/\\[t0]/, " ", text)
  gsub(/\001/, "\\", text)
  return text
}

# The upgrade must open every table. Stored code is more often unread for want of a right.
function note_if_unread() {
  if (!is_unread) return
  if (kind == "table") say("Blocks", "cannot be opened, and SHOW CREATE TABLE tells why. Repair or drop it. A foreign key between columns of different types is one cause.")
  else if (!unread++) first_unread = object
}

BEGIN {
  FS = "\t"
  bad_character = "a character that is not valid in utf8mb3, such as an emoji"
  removed_functions = "^((DE|EN)CODE|(DES_)?ENCRYPT|DES_DECRYPT|AS(BINARY|TEXT|WKB|WKT)|(GEOM|GEOMCOLL|GEOMETRY|GEOMETRYCOLLECTION|M?LINE|M?POINT|M?POLY|(MULTI)?(LINESTRING|POINT|POLYGON))FROM(TEXT|WKB)" \
    "|AREA|BUFFER|CENTROID|CONVEXHULL|CROSSES|DIMENSION|DISJOINT|DISTANCE|(END|START)POINT|ENVELOPE|EQUALS|EXTERIORRING|GEOMETRY(N|TYPE)|GLENGTH|INTERIORRINGN|INTERSECTS" \
    "|IS(CLOSED|EMPTY|SIMPLE)|NUM(GEOMETRIES|INTERIORRINGS|POINTS)|OVERLAPS|POINTN|TOUCHES|WITHIN|X|Y)$"
  removed_variables = "^(@@([A-Z]+[.])?)(" (to80 ? "TX_ISOLATION|TX_READ_ONLY|QUERY_CACHE_[A-Z_]+|INNODB_FILE_FORMAT|INNODB_LARGE_PREFIX|LOG_WARNINGS" : "") \
    (to80 && to84 ? "|" : "") (to84 ? "EXPIRE_LOGS_DAYS|DEFAULT_AUTHENTICATION_PLUGIN|HAVE_SSL|HAVE_OPENSSL" : "") ")$"
  if (to80) {
    words("CUBE CUME_DIST DENSE_RANK EMPTY EXCEPT FIRST_VALUE FUNCTION GROUPING GROUPS INTERSECT JSON_TABLE LAG LAST_VALUE LATERAL LEAD NTH_VALUE " \
      "NTILE OF OVER PERCENT_RANK RANK RECURSIVE ROW ROWS ROW_NUMBER SYSTEM WINDOW", reserved, "8.0")
    words("ACTIVE ADMIN ARRAY ATTRIBUTE AUTHENTICATION BUCKETS BULK CLONE COMPONENT DEFINITION DESCRIPTION ENFORCED EXCLUDE FACTOR FAILED_LOGIN_ATTEMPTS FINISH " \
      "FOLLOWING GENERATE HISTOGRAM HISTORY INACTIVE INITIAL INITIATE INVISIBLE KEYRING LOCKED MEMBER NESTED NOWAIT NULLS OFF OJ OLD OPTIONAL ORDINALITY " \
      "ORGANIZATION OTHERS PATH PERSIST PRECEDING RANDOM REFERENCE REGISTRATION REPLICA REPLICAS RESOURCE RESPECT RESTART RETAIN RETURNING REUSE ROLE SECONDARY " \
      "SKIP STREAM TIES TLS UNBOUNDED UNREGISTER URL VCPU VISIBLE ZONE", new_keyword, "8.0")
  }
  if (to84) {
    words("MANUAL PARALLEL QUALIFY TABLESAMPLE", reserved, "8.4")
    if (server ~ /^8[.]0[.][12][0-9]|^8[.]0[.]30/) reserved["INTERSECT"] = "8.4"
    words("AUTO BERNOULLI GTIDS PARSE_TREE S3", new_keyword, "8.4")
  }
}

NF == 2 && $1 == "stored function" { stored_function[toupper($2)] = 1; next }
NF == 3 && $1 == "object" { note_if_unread(); kind = $2; object = $2 " " $3; is_unread = 1; next }
NF == 1 && $1 == "end of definitions" { note_if_unread(); is_complete = 1; next }
{
  is_code = kind != "table" && kind != "view"
  column = is_code ? (kind == "event" ? 4 : 3) : 2
  if ($column == "NULL") next
  is_unread = 0
  sql = unescaped($column)
  if (to80 && kind != "table" && $(column + 1) ~ /^utf8(mb3)?$/ && !is_utf8mb3(sql)) block(bad_character, "8.0", "Create it again after SET NAMES utf8mb4.")
  read_tokens(sql, is_code ? $2 : "")
  check_tokens()
  if (kind != "table") check_statements()
}

END {
  if (!is_complete) print "Failed: the definitions of stored code could not all be read. Run this again."
  else if (unread) print "Warning: " unread " definition(s) could not be read, such as that of " first_unread ", and were not checked."
}
