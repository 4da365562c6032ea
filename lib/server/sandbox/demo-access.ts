import { join } from "node:path";
import { z } from "zod";
import { newApiKey } from "../../features/partners/api-keys";
import { addPartner } from "../../features/partners/partners";
import { newPassword } from "../../features/staff/passwords";
import { addUser, roleName } from "../../features/staff/users";
import { ROLES } from "../../orders/roles";
import { AlreadyExists } from "../../platform/calls/inputs";
import type { Database } from "../../platform/database/database";
import { kept } from "../../platform/private-file";

const demoAccess = z.object({
  signIns: z.array(z.object({ role: roleName, email: z.string(), password: z.string() })),
  apiKey: z.string(),
});
export type DemoAccess = z.infer<typeof demoAccess>;

const NAMES = {
  support: "Sam Support",
  ops: "Olive Ops",
  finance: "Fiona Finance",
  auditor: "Audrey Auditor",
  admin: "Adam Admin",
};

/** A sign-in for each role and an API key. They are saved before they are added, so a crash cannot lose them. */
export async function openDemoAccess(db: Database, home: string): Promise<DemoAccess> {
  const saved = await kept(join(home, "access.json"), () => {
    const signIns = ROLES.map((role) => ({ role, email: `${role}@sandbox.example`, password: newPassword() }));
    return JSON.stringify({ signIns, apiKey: newApiKey() }, null, 2);
  });
  const access = demoAccess.parse(JSON.parse(saved));
  for (const signIn of access.signIns) {
    if (await db.prisma.user.count({ where: { email: signIn.email } })) continue;
    await addUser(db, { ...signIn, name: NAMES[signIn.role] }).catch(unlessAddedMeanwhile);
  }
  const permissions = { trustedMaxCost: true, mayUseAccount: true, mayRefund: true };
  const partner = { name: "Sandbox storefront", apiKey: access.apiKey, ...permissions };
  if (!(await db.prisma.partner.count({ where: { name: partner.name } }))) {
    await addPartner(db, partner).catch(unlessAddedMeanwhile);
  }
  return access;
}

function unlessAddedMeanwhile(error: unknown): void {
  if (!(error instanceof AlreadyExists)) throw error;
}
