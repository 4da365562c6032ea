import { z } from "zod";
import { signIn, signOut, staffFor } from "../../access/sign-ins";
import type { Staff } from "../../model/roles";
import type { Runtime } from "../runtime";
import { attempt, type Outcome, parse, Refusal } from "./entry";
import { text } from "./inputs";

export interface SignIns {
  /** Gives the sign-in's id. */
  signIn(credentials: unknown): Promise<Outcome<string>>;
  staffFor(signInId: string | undefined): Promise<Outcome<Staff>>;
  signOut(signInId: string): Promise<Outcome<void>>;
}

const credentialsSchema = z.object({ email: text(320), password: z.string().max(1000) });

const NO_MATCH = "That email and password do not match. After many tries, an address has to wait a few minutes.";

export function signIns(runtime: Runtime): SignIns {
  const { db } = runtime;
  return {
    signIn: (credentials) =>
      attempt(runtime, async () => {
        const { email, password } = parse(credentialsSchema, credentials);
        const signedIn = await signIn(db, email, password);
        if (!signedIn) throw new Refusal("signed_out", NO_MATCH);
        return signedIn.signInId;
      }),
    staffFor: (signInId) =>
      attempt(runtime, async () => {
        const staff = signInId && (await staffFor(db, signInId));
        if (!staff) throw new Refusal("signed_out", "You are not signed in.");
        return staff;
      }),
    signOut: (signInId) => attempt(runtime, () => signOut(db, signInId)),
  };
}
