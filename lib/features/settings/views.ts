import { z } from "zod";
import type { Thresholds } from "../../orders/stakes";
import { text } from "../../platform/calls/inputs";
import type { Database } from "../../platform/database/database";
import { loadThresholds } from "../approvals/index";
import type { Handler } from "../feature";
import { type UserRow, userRow } from "../staff/index";

/** The search finds the rest. */
const MOST_LISTED = 50;
const ENDED_KEYS_SHOWN_MS = 7 * 86_400_000;

export interface ApiKeyRow {
  id: string;
  hint: string;
  createdAt: number;
  usedAt: number | null;
  endsAt: number | null;
  ended: boolean;
}

export interface Listed<Row> {
  rows: Row[];
  total: number;
}

export interface PartnerKeys {
  id: string;
  name: string;
  keys: ApiKeyRow[];
}

export interface Administration {
  selfId: string;
  users: Listed<UserRow>;
  partners: Listed<PartnerKeys>;
  thresholds: Thresholds;
  singleSignOn: { issuer: string | null; redirectUri: string };
}

type Match = { contains: string | undefined; mode: "insensitive" };

async function listUsers({ prisma }: Database, match: Match): Promise<Listed<UserRow>> {
  const where = match.contains ? { OR: [{ name: match }, { email: match }] } : {};
  const orderBy = [{ disabledAt: { sort: "desc", nulls: "first" } } as const, { name: "asc" } as const];
  const [users, total] = await Promise.all([
    prisma.user.findMany({ where, orderBy, take: MOST_LISTED }),
    prisma.user.count({ where }),
  ]);
  return { rows: users.map(userRow), total };
}

async function listPartners({ prisma }: Database, match: Match): Promise<Listed<PartnerKeys>> {
  const now = Date.now();
  const where = match.contains ? { OR: [{ name: match }, { apiKeys: { some: { hint: match } } }] } : {};
  const shown = { OR: [{ revokedAt: null }, { revokedAt: { gt: new Date(now - ENDED_KEYS_SHOWN_MS) } }] };
  const include = { apiKeys: { where: shown, orderBy: { createdAt: "desc" } } } as const;
  const [partners, total] = await Promise.all([
    prisma.partner.findMany({ where, include, orderBy: { name: "asc" }, take: MOST_LISTED }),
    prisma.partner.count({ where }),
  ]);
  const rows = partners.map(({ id, name, apiKeys }) => ({
    ...{ id, name },
    keys: apiKeys.map(({ id, hint, createdAt, usedAt, revokedAt }) => ({
      ...{ id, hint, createdAt: createdAt.getTime() },
      usedAt: usedAt?.getTime() ?? null,
      endsAt: revokedAt?.getTime() ?? null,
      ended: revokedAt !== null && revokedAt.getTime() <= now,
    })),
  }));
  return { rows, total };
}

const input = z.object({ q: text(300).optional() });

export const settings: Handler<z.output<typeof input>, Administration> = {
  permission: "administer",
  input,
  async handle(context, staff, { q }): Promise<Administration> {
    const { db } = context;
    const { oidc, publicUrl } = context.settings;
    const match: Match = { contains: q?.replace(/[\\%_]/g, "\\$&"), mode: "insensitive" };
    const [users, partners, thresholds] = await Promise.all([
      listUsers(db, match),
      listPartners(db, match),
      loadThresholds(db),
    ]);
    const singleSignOn = { issuer: oidc?.issuer ?? null, redirectUri: `${publicUrl}/api/auth/callback/oidc` };
    return { selfId: staff.id, users, partners, thresholds, singleSignOn };
  },
};
