import { createHash } from "node:crypto";

export interface Migration {
  name: string;
  sql: string;
}

export const BREAKING_MARK = "-- Breaking:";

/** Migrations that are named before this lead up to 0.2.0, and were not written to run beside an older build. */
const MARKED_FROM = "20270105";

/** Why no older build may run during or after this migration. Null if one may. */
export function breakingReason({ name, sql }: Migration): string | null {
  if (name < MARKED_FROM) return "0.1.0 cannot work on the tables of 0.2.0";
  return new RegExp(`^${BREAKING_MARK} *(\\S.*?)\\.?\\s*$`, "m").exec(sql)?.[1] ?? null;
}

export function checksumOf({ sql }: Migration): string {
  return createHash("sha256").update(sql).digest("hex");
}

const COMMENT = /--.*|\/\*[\s\S]*?\*\//;
const TEXT = /\b[eE]'(?:[^'\\]|\\[\s\S]|'')*'|'[^']*'|(?<tag>\$(?:[a-zA-Z_]\w*)?\$)[\s\S]*?\k<tag>/;
const TOKEN = new RegExp(`(?<comment>${COMMENT.source})|(?<text>${TEXT.source})|"[^"]*"|[\\s\\S]`, "g");

export interface Statement {
  sql: string;
  /** On one line, with no comment, no quotes around names, and `''` for each text or function body. */
  outline: string;
}

export function statementsOf({ sql: whole }: Pick<Migration, "sql">): Statement[] {
  const statements: Statement[] = [];
  let [sql, outline] = ["", ""];
  for (const { 0: token, groups } of `${whole}\n;`.matchAll(TOKEN)) {
    if (token === ";") {
      if (outline.trim()) statements.push({ sql, outline: outline.replace(/\s+/g, " ").trim() });
      [sql, outline] = ["", ""];
      continue;
    }
    sql += token;
    outline += groups?.comment ? " " : groups?.text ? "''" : token.replaceAll('"', "");
  }
  return statements;
}

/** PostgreSQL runs these outside any transaction, and they hold up no reader or writer. */
export function isConcurrent({ outline }: Statement): boolean {
  return /^(CREATE (UNIQUE )?|DROP )INDEX CONCURRENTLY /i.test(outline);
}

/** Each is applied whole or not at all: a concurrent statement alone, or all that lies between two of them. */
export function stepsOf(migration: Migration): Statement[][] {
  const steps: Statement[][] = [[]];
  for (const statement of statementsOf(migration)) {
    if (isConcurrent(statement)) steps.push([statement], []);
    else steps.at(-1)?.push(statement);
  }
  const taken = steps.filter((step) => step.length > 0);
  return taken.length > 0 ? taken : [[]];
}
