import { join } from "node:path";
import { ROOT } from "../cli/bootstrap/build.js";

export const SCHEMA_FOLDER = join(ROOT, "prisma/schema");
export const MIGRATIONS_FOLDER = join(ROOT, "prisma/migrations");
export const MODULE_THREAD_FILE = join(ROOT, "lib/connectors/module/thread.js");
