import { afterAll } from "vitest";
import { createDatabase, type TestDatabase } from "./database";

/** At the top of a test file: `const db = await fileDatabase()`. It is dropped after the file's tests. */
export async function fileDatabase(): Promise<TestDatabase> {
  const db = await createDatabase();
  afterAll(() => db.drop());
  return db;
}
