import { randomInt } from "node:crypto";
import { hash } from "@node-rs/argon2";
import { z } from "zod";
import { newId } from "../model/ids";
import { type Actor, ROLES, type Role } from "../model/roles";
import type { Database } from "../store/database";
import { appendSystemEntry } from "../store/history";
import { displayName, emailAddress, explainDuplicate, parseInput } from "./input";

/** None can be mistaken for another. */
const PASSWORD_CHARACTERS = "abcdefghjkmnpqrstuvwxyz23456789";

export const roleName = z.enum(ROLES, `The role must be one of ${ROLES.join(", ")}.`);

/** About 99 bits. */
export function newPassword(): string {
  return Array.from({ length: 20 }, () => PASSWORD_CHARACTERS[randomInt(PASSWORD_CHARACTERS.length)]).join("");
}

/** The password is returned once. Only its Argon2id hash is stored. */
export async function addUser(
  db: Database,
  user: { email: string; role: Role; name?: string; password?: string },
  actor: Actor = { type: "system" },
): Promise<{ id: string; email: string; password: string }> {
  const email = parseInput(emailAddress, user.email);
  const name = parseInput(displayName, user.name ?? email.split("@")[0]);
  const role = parseInput(roleName, user.role);
  const password = user.password ?? newPassword();
  const passwordHash = await hash(password);
  const id = newId("usr");
  await db.prisma
    .$transaction(async (transaction) => {
      await transaction.user.create({ data: { id, email, name, role, passwordHash } });
      await appendSystemEntry(transaction, { kind: "user_added", actor, facts: { userId: id, role }, text: email });
    })
    .catch(explainDuplicate(`There is already a user with the address ${email}.`));
  return { id, email, password };
}
