import { randomUUID } from "node:crypto";
import type { Staff } from "../model/roles";
import type { Database } from "../store/database";
import type { Prisma } from "../store/generated/client";
import { appendSystemEntry } from "../store/history";
import { emailAddress } from "./input";
import { matches } from "./passwords";
import { forgetFailures, mayTry } from "./throttle";
import { staffOf } from "./users";

/** One shift. */
const SIGN_IN_MS = 12 * 60 * 60 * 1000;

export interface SignedIn {
  signInId: string;
  /** For the browser to keep, and to show at its next sign-in. */
  browserMark: string;
}

/** Null for a wrong password, an unknown or disabled account, and an address that has failed too often, all alike. */
export async function signIn(db: Database, email: string, password: string, mark?: string): Promise<SignedIn | null> {
  const address = emailAddress.safeParse(email).data;
  if (!address) return null;
  const user = await db.prisma.user.findFirst({ where: { email: address, disabledAt: null } });

  // Two things keep a stranger's guesses from locking the owner out. Browsers that have signed in are counted apart,
  // and a password fresh from a reset, which is too random to guess, passes a closed throttle.
  const counter = mark && mark === user?.browserMark ? `browser ${mark}` : `address ${address}`;
  const allowed = (await mayTry(db, counter)) || user?.resetUnused;
  if (!(await matches(user?.passwordHash, password)) || !allowed || !user) return null;

  await forgetFailures(db, counter);
  return db.prisma.$transaction(async (transaction) => {
    // Finds nobody if the password was reset, or the user disabled, while it was being checked.
    const [current] = await transaction.user.updateManyAndReturn({
      where: { id: user.id, passwordHash: user.passwordHash, disabledAt: null },
      data: { resetUnused: false },
    });
    if (!current) return null;
    const browserMark = current.browserMark ?? randomUUID();
    await transaction.user.update({ where: { id: user.id }, data: { browserMark } });
    return { signInId: await beginSignIn(transaction, staffOf(current), "password"), browserMark };
  });
}

/** The transaction must hold the user's row, so that a revocation comes wholly before this or after it. */
export async function beginSignIn(
  transaction: Prisma.TransactionClient,
  staff: Staff,
  method: "password" | "oidc",
): Promise<string> {
  const [id, now] = [randomUUID(), new Date()];
  const signIns = {
    deleteMany: { expiresAt: { lt: now } },
    create: { id, expiresAt: new Date(now.getTime() + SIGN_IN_MS) },
  };
  await transaction.user.update({ where: { id: staff.id }, data: { signedInAt: now, signIns } });
  await appendSystemEntry(transaction, { kind: "signed_in", actor: staff, facts: { method } });
  return id;
}

/** Reads the user as they are now, so that a change of role or a revocation holds from the next request. */
export async function staffFor(db: Database, signInId: string): Promise<Staff | null> {
  const user = await db.prisma.user.findFirst({
    where: { disabledAt: null, signIns: { some: { id: signInId, expiresAt: { gt: new Date() } } } },
    select: { id: true, name: true, role: true },
  });
  return user && staffOf(user);
}

export async function signOut(db: Database, signInId: string): Promise<void> {
  await db.prisma.signIn.deleteMany({ where: { id: signInId } });
}
