import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { bindMigrationAwareSqlAdapterFactory, type SqlDriverAdapter } from "@prisma/driver-adapter-utils";
import type { DiffTarget } from "@prisma/schema-engine-wasm";
import * as bindings from "@prisma/schema-engine-wasm/schema_engine_bg";
import { readMigrations } from "../../platform/database/migrate";
import { breakingReason, type Migration } from "../../platform/database/upgrade/migration";
import { MIGRATIONS_FOLDER, SCHEMA_FOLDER } from "../../server/paths";
import { withConcurrentIndexes } from "./compatibility";

/** Beside each generated migration: the schema that it leads to. */
export const SNAPSHOT = "schema.snapshot";

/** The engine insists on a connection, though comparing two schema files needs nothing from one. */
const NO_DATABASE: SqlDriverAdapter = {
  provider: "postgres",
  adapterName: "none",
  queryRaw: async () => ({ columnNames: [], columnTypes: [], rows: [] }),
  executeRaw: async () => 0,
  executeScript: async () => {},
  startTransaction: () => Promise.reject(new Error("There is no database")),
  dispose: async () => {},
};

interface GeneratedMigration extends Migration {
  schema: string;
}

/** The schema's files as one text. */
export function readSchema(): string {
  const files = readdirSync(SCHEMA_FOLDER).filter((name) => name.endsWith(".prisma"));
  return files
    .sort()
    .map((name) => readFileSync(join(SCHEMA_FOLDER, name), "utf8"))
    .join("\n");
}

/** Oldest first. Migrations written by hand have no snapshot and are left out. */
export function generatedMigrations(): GeneratedMigration[] {
  return readMigrations(MIGRATIONS_FOLDER).flatMap((migration) => {
    const snapshot = join(MIGRATIONS_FOLDER, migration.name, SNAPSHOT);
    return existsSync(snapshot) ? [{ ...migration, schema: readFileSync(snapshot, "utf8") }] : [];
  });
}

/** The SQL that leads from one Prisma schema to another, or null if they describe the same tables. */
export async function sqlBetween(from: string | undefined, to: string): Promise<string | null> {
  await loadEngine();
  const connect = async (): Promise<SqlDriverAdapter> => NO_DATABASE;
  const adapter = bindMigrationAwareSqlAdapterFactory({ ...NO_DATABASE, connect, connectToShadowDb: connect });
  const engine = await bindings.SchemaEngine.new({ datamodels: [["schema.prisma", to]] }, () => {}, adapter);
  const { exitCode, stdout } = await engine.diff({
    from: target(from),
    to: target(to),
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  return exitCode === 0 ? null : stdout;
}

/** Nothing runs beside a breaking migration, so its indexes are built the quicker way. */
export function asMigration(name: string, mark: string, changes: string): Migration {
  const plain = { name, sql: mark + changes };
  return breakingReason(plain) ? plain : { name, sql: withConcurrentIndexes(changes) };
}

function target(content: string | undefined): DiffTarget {
  return content ? { tag: "schemaDatamodel", files: [{ path: "schema.prisma", content }] } : { tag: "empty" };
}

let loading: Promise<void> | undefined;

/** The package's own entry imports a .wasm file, which Node 20 cannot do. */
function loadEngine(): Promise<void> {
  loading ??= (async () => {
    const script = createRequire(import.meta.url).resolve("@prisma/schema-engine-wasm/schema_engine_bg");
    const imports = bindings as unknown as WebAssembly.ModuleImports & { __wbg_set_wasm(exports: object): void };
    const { instance } = await WebAssembly.instantiate(readFileSync(script.replace(/js$/, "wasm")), {
      "./schema_engine_bg.js": imports,
    });
    imports.__wbg_set_wasm(instance.exports);
    (instance.exports.__wbindgen_start as () => void)();
  })();
  return loading;
}
