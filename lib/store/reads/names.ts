import type { Database } from "../database";

const MOST_PARTNERS = 200;
const select = { id: true, name: true };

/** The names of users and partners, by id. Any other id stands for itself. */
export async function namesOf({ prisma }: Database, ids: string[]): Promise<(id: string) => string> {
  const where = { id: { in: [...new Set(ids)] } };
  const found = await Promise.all([
    prisma.user.findMany({ where, select }),
    prisma.partner.findMany({ where, select }),
  ]);
  const names = new Map(found.flat().map(({ id, name }) => [id, name]));
  return (id) => names.get(id) ?? (id === "system" ? "Onceover" : id);
}

export function listPartners({ prisma }: Database): Promise<{ id: string; name: string }[]> {
  return prisma.partner.findMany({ select, orderBy: { name: "asc" }, take: MOST_PARTNERS });
}
