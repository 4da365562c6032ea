import { join } from "node:path";
import { ROOT } from "./bootstrap/build.js";

export const SCHEMA_FILE = join(ROOT, "prisma/schema.prisma");
export const MIGRATIONS_FOLDER = join(ROOT, "prisma/migrations");
