import { breakingReason, type Migration, statementsOf } from "../../platform/database/upgrade/migration";

/** What may be done while an older build serves. docs/architecture.md has the rules. Anything not known to be safe is refused. */

const NEW_TABLE = /^CREATE (?:UNLOGGED )?TABLE (\w+) \(/i;
const TABLE_OF = /^(?:ALTER TABLE|CREATE (?:UNIQUE )?INDEX .*?\bON|CREATE TRIGGER .*?\bON|INSERT INTO) (\w+)/i;
const HARMLESS = /^(CREATE (FUNCTION|SEQUENCE|TYPE)|COMMENT ON) /i;
/** PostgreSQL stores these once for all rows. Any other call is made for each, and the table is rewritten. */
const CONSTANT = /^(?:(?!\w\().|now\(\))*$/i;

type Rule = [pattern: RegExp, hazard: string | null];

/** The first that matches counts. */
const STATEMENTS: Rule[] = [
  [/^CREATE UNIQUE INDEX /i, "can refuse a row that the older build writes"],
  [/^DROP INDEX .*_p?key$/i, "drops a unique index, which the older build may rely on"],
  [/^(CREATE INDEX CONCURRENTLY IF NOT|DROP INDEX CONCURRENTLY IF) EXISTS /i, null],
  [/^CREATE INDEX /i, "needs CONCURRENTLY IF NOT EXISTS, so that it holds up no write and can be run again"],
  [/^DROP INDEX /i, "needs CONCURRENTLY IF EXISTS, so that it holds up no write and can be run again"],
  [/^(DROP|TRUNCATE) /i, "drops what the older build may use"],
  [/\bRENAME\b/i, "renames what the older build may use"],
  [/^(UPDATE|DELETE|INSERT|MERGE|WITH) /i, "holds its locks for as long as the rows take. Do it in a worker's loop"],
];

const ALTERATIONS: Rule[] = [
  [/^ADD (CONSTRAINT|UNIQUE|PRIMARY|FOREIGN|CHECK|EXCLUDE)\b/i, "can refuse a row that the older build writes"],
  [/^ADD .*\b(UNIQUE|PRIMARY KEY|REFERENCES|CHECK|GENERATED|\w*SERIAL)\b/i, "locks the table while it reads every row"],
  [/^ADD (?!.*\bDEFAULT (?!NULL\b)).*\bNOT NULL\b/i, "adds a required column, which the older build does not fill"],
  [/^ADD |^ALTER (COLUMN )?\w+ SET (DEFAULT|STATISTICS) |^SET \(/i, null],
  [/^DROP |^ALTER (COLUMN )?\w+ DROP /i, "drops what the older build may use"],
  [/^RENAME /i, "renames what the older build may use"],
  [/^ALTER (COLUMN )?\w+ (SET DATA )?TYPE /i, "changes a type that the older build reads"],
  [/ SET NOT NULL$/i, "makes a column required, which the older build may not fill"],
];

function judge(text: string, rules: Rule[]): string | null {
  const rule = rules.find(([pattern]) => pattern.test(text));
  return rule ? rule[1] : "is not known to be safe beside an older build";
}

function alterationHazard(action: string): string | null {
  const given = /^ADD .*\bDEFAULT (.*)/i.exec(action)?.[1] ?? "";
  return judge(action, ALTERATIONS) ?? (CONSTANT.test(given.replace(/ \(/g, "(")) ? null : "rewrites the table");
}

function newTablesOf(sql: string): string[] {
  return statementsOf({ sql }).flatMap(({ outline }) => NEW_TABLE.exec(outline)?.[1] ?? []);
}

function hazardOf(outline: string, newTables: string[]): string | null {
  const table = (NEW_TABLE.exec(outline) ?? TABLE_OF.exec(outline))?.[1] ?? "";
  if (HARMLESS.test(outline) || (newTables.includes(table) && !/\bSELECT\b/i.test(outline))) return null;
  const actions = /^ALTER TABLE \w+ (.*)/i
    .exec(outline)?.[1]
    ?.split(/, ?(?=(?:ADD|ALTER|DROP|SET|RESET|OWNER|ENABLE|DISABLE) )/i);
  return actions ? (actions.map(alterationHazard).find(Boolean) ?? null) : judge(outline, STATEMENTS);
}

/** A line for each statement that rules out a rolling upgrade, unless the migration owns up to being breaking. */
export function unmarkedHazards(migration: Migration): string[] {
  if (breakingReason(migration)) return [];
  const newTables = newTablesOf(migration.sql);
  return statementsOf(migration).flatMap(({ outline }) => {
    const hazard = hazardOf(outline, newTables);
    return hazard ? `${outline}: ${hazard}` : [];
  });
}

/** Prisma's SQL, with indexes on tables that are in use built and dropped concurrently. */
export function withConcurrentIndexes(sql: string): string {
  const newTables = newTablesOf(sql);
  return sql
    .replace(/^CREATE INDEX (?="\w+" ON "(\w+)")/gm, (plain, table) =>
      newTables.includes(table) ? plain : `${plain}CONCURRENTLY IF NOT EXISTS `,
    )
    .replace(/^DROP INDEX /gm, "$&CONCURRENTLY IF EXISTS ");
}
