import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { BREAKING_MARK } from "../../platform/database/upgrade/migration";
import { MIGRATIONS_FOLDER } from "../../server/paths";
import { unmarkedHazards } from "./compatibility";
import { asMigration, generatedMigrations, readSchema, SNAPSHOT, sqlBetween } from "./schema-diff";

const { values, positionals } = parseArgs({
  args: process.argv.slice(3),
  options: { redo: { type: "boolean" }, breaking: { type: "string" } },
  allowPositionals: true,
});
const [given = ""] = positionals;
if (values.redo ? given : positionals.length > 1 || !/^[a-z][a-z0-9_]*$/.test(given)) {
  throw new Error("Give a snake_case name for the next migration, or --redo to rewrite the newest generated one.");
}
const reason = values.breaking?.replace(/\s+/g, " ").trim();
if (reason === "") throw new Error("Give --breaking the reason, which operators are shown while the migration waits.");

const earlier = generatedMigrations();
const timestamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
const name = values.redo ? earlier.pop()?.name : `${timestamp}_${given}`;
if (!name) throw new Error("There is no generated migration to redo.");

const schema = readSchema();
const changes = await sqlBetween(earlier.at(-1)?.schema, schema);
if (!changes) throw new Error("prisma/schema has no change to migrate.");

const migration = asMigration(name, reason ? `${BREAKING_MARK} ${reason}\n` : "", changes);
const hazards = unmarkedHazards(migration);
if (hazards.length > 0) {
  const remedy = 'Follow "Rolling upgrades" in docs/architecture.md, or add --breaking "REASON".';
  throw new Error(["An older build could not run beside this migration.", ...hazards, remedy].join("\n"));
}

const folder = join(MIGRATIONS_FOLDER, name);
mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, "migration.sql"), migration.sql);
writeFileSync(join(folder, SNAPSHOT), schema);
console.log(`Wrote prisma/migrations/${name}/migration.sql`);
