import { packColumns, unpackColumnsSql } from "./columns";
import { FENCED, type Name, PARTS, type Row, type Rows } from "./commit-parts";
import { addJobSql, DELIVER_TASK } from "./jobs";

/**
 * The statement that writes any number of changes at once. `applied` holds the revisions whose fence passed, and nothing
 * else is written.
 */

const NAMES = Object.keys(PARTS) as Name[];

const WAKE_DELIVERERS = `, (
  SELECT count(${addJobSql(DELIVER_TASK, "json_build_object('endpointId', endpoint_id)")})
  FROM (SELECT DISTINCT endpoint_id FROM announced) AS woken)`;

function statementFor(names: Name[]): string {
  let parameters = 0;
  function clause(name: Name, join = ""): string {
    const { columns, sql } = PARTS[name];
    const rows = unpackColumnsSql(columns, parameters + 1);
    parameters += Object.keys(columns).length;
    return `${name} AS (${sql(`${rows} AS r ${join}`)})`;
  }
  const fenced = names.filter((name) => name in FENCED);
  const clauses = [
    ...fenced.map((name) => clause(name)),
    `applied AS (${fenced.map((name) => `SELECT revision FROM ${name}`).join(" UNION ALL ")})`,
    ...names.filter((name) => !(name in FENCED)).map((name) => clause(name, "JOIN applied USING (revision)")),
  ];
  return `WITH ${clauses.join(", ")} SELECT revision ${names.includes("announced") ? WAKE_DELIVERERS : ""} FROM applied`;
}

const statements = new Map<string, string>();

export function commitQuery(writes: Rows[]): { name: string; text: string; values: Buffer[] } {
  const gathered = new Map(NAMES.map((name) => [name, [] as Row<Name>[]]));
  for (const write of writes)
    for (const name of NAMES) for (const row of write[name] ?? []) gathered.get(name)?.push(row);
  const groups = new Set(NAMES.filter((name) => gathered.get(name)?.length).map((name) => PARTS[name].group));
  const names = NAMES.filter((name) => groups.has(PARTS[name].group));
  const name = `commit ${[...groups].sort()}`;
  const text = statements.get(name) ?? statementFor(names);
  statements.set(name, text);
  return { name, text, values: names.flatMap((one) => packColumns(PARTS[one].columns, gathered.get(one) ?? [])) };
}
