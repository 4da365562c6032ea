import type { Logger } from "pino";
import type { z } from "zod";
import { ProblemError } from "../../orders/problems";
import { may, type Permission, type Staff } from "../../orders/roles";
import { fieldError, plainRule } from "./field-errors";

export interface Problem {
  ok: false;
  problem: "signed_out" | "forbidden" | "invalid" | "not_found" | "failed";
  message: string;
}

/** Failures cross to Next as values, because its bundle has its own copy of every class. */
export type Outcome<Data> = { ok: true; data: Data; at: number } | Problem;

/** Thrown by a view or an action to give the person a message. Any other error is logged and never shown. */
export class RequestError extends Error {
  constructor(
    readonly problem: Problem["problem"],
    message: string,
  ) {
    super(message);
  }
}

export async function attempt<Data>(context: { log: Logger }, work: () => Promise<Data>): Promise<Outcome<Data>> {
  try {
    return { ok: true, data: await work(), at: Date.now() };
  } catch (error) {
    if (error instanceof RequestError) return { ok: false, problem: error.problem, message: error.message };
    if (error instanceof ProblemError && error.problem.status < 500) {
      const fields = error.problem.errors?.map(({ pointer, detail }) =>
        fieldError(pointer.split("/").slice(1), detail),
      );
      return { ok: false, problem: "invalid", message: fields?.join(" ") ?? error.message };
    }
    context.log.error({ err: error }, "A dashboard request failed");
    return { ok: false, problem: "failed", message: "The database is away, or the server could not finish." };
  }
}

export function parse<Input>(schema: z.ZodType<Input>, input: unknown): Input {
  const parsed = schema.safeParse(input, { error: plainRule });
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.map(({ path, message }) => fieldError(path, message));
  throw new RequestError("invalid", [...new Set(issues)].join(" "));
}

/** For a rule that a schema cannot check. */
export function refuseField(name: string, rule: string): never {
  throw new RequestError("invalid", fieldError([name], rule));
}

export function demand(staff: Staff, permission: Permission): void {
  if (!may(staff.role, permission)) throw new RequestError("forbidden", `The ${staff.role} role may not do this.`);
}
