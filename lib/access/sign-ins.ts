import { randomUUID } from "node:crypto";
import { hash, verify } from "@node-rs/argon2";
import { RateLimiterPostgres, RateLimiterRes } from "rate-limiter-flexible";
import type { Staff } from "../model/roles";
import type { Database } from "../store/database";
import { appendSystemEntry } from "../store/history";
import { emailAddress } from "./input";
import { newPassword, roleName } from "./users";

/** One shift. */
const SIGN_IN_MS = 12 * 60 * 60 * 1000;
const MOST_FAILURES = 10;
const FAILURE_WINDOW_SECONDS = 5 * 60;

let decoyHash: Promise<string> | undefined;
const throttles = new WeakMap<Database, RateLimiterPostgres>();

/** Null for a wrong password, an unknown or disabled account, and an address that has failed too often, all alike. */
export async function signIn(db: Database, email: string, password: string): Promise<{ signInId: string } | null> {
  const address = emailAddress.safeParse(email).data;
  if (!address || !(await mayTry(db, address))) return null;

  // Without an account the same work is done on a hash that nothing matches, so that timing tells nothing.
  decoyHash ??= hash(newPassword());
  const decoy = await decoyHash;
  const user = await db.prisma.user.findFirst({ where: { email: address, disabledAt: null } });
  if (!(await verify(user?.passwordHash ?? decoy, password)) || !user) return null;

  await throttleOf(db).delete(throttleKey(address));
  const signInId = randomUUID();
  await db.prisma.$transaction(async (transaction) => {
    await transaction.signIn.deleteMany({ where: { userId: user.id, expiresAt: { lt: new Date() } } });
    const expiresAt = new Date(Date.now() + SIGN_IN_MS);
    await transaction.signIn.create({ data: { id: signInId, userId: user.id, expiresAt } });
    await appendSystemEntry(transaction, { kind: "signed_in", actor: staffOf(user) });
  });
  return { signInId };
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

function staffOf({ id, name, role }: { id: string; name: string; role: string }): Staff {
  return { type: "staff", id, name, role: roleName.parse(role) };
}

/** The attempt is counted before it is judged, so that parallel guesses cannot slip under the limit. */
async function mayTry(db: Database, address: string): Promise<boolean> {
  try {
    await throttleOf(db).consume(throttleKey(address));
    return true;
  } catch (refusal) {
    if (refusal instanceof RateLimiterRes) return false;
    throw refusal;
  }
}

function throttleOf(db: Database): RateLimiterPostgres {
  const throttle =
    throttles.get(db) ??
    new RateLimiterPostgres({
      storeClient: db.pool,
      storeType: "pool",
      tableName: "rate_limits",
      tableCreated: true,
      keyPrefix: "sign-in",
      points: MOST_FAILURES,
      duration: FAILURE_WINDOW_SECONDS,
    });
  throttles.set(db, throttle);
  return throttle;
}

/** The column holds 255 characters, prefix included. */
function throttleKey(address: string): string {
  return address.slice(0, 200);
}
