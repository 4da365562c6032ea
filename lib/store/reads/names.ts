import type { Database } from "../database";
import { Prisma } from "../generated/client";
import { rowsOf } from "./rows";

const MOST_PARTNERS = 200;
const select = { id: true, name: true };

/** The names of users and partners, by id. Any other id stands for itself. */
export async function namesOf(db: Database, ids: string[]): Promise<(id: string) => string> {
  const named = Prisma.sql`SELECT id, name FROM users UNION ALL SELECT id, name FROM partners`;
  const query = Prisma.sql`SELECT * FROM (${named}) AS named WHERE id = ANY(${[...new Set(ids)]})`;
  const found = await rowsOf<{ id: string; name: string }>(db, query);
  const names = new Map(found.map(({ id, name }) => [id, name]));
  return (id) => names.get(id) ?? (id === "system" ? "Onceover" : id);
}

export function listPartners({ prisma }: Database): Promise<{ id: string; name: string }[]> {
  return prisma.partner.findMany({ select, orderBy: { name: "asc" }, take: MOST_PARTNERS });
}
