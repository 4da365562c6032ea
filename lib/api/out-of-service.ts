import { Hono } from "hono";
import { ProblemError } from "../orders/problems";
import type { ApiEnv } from "./context";
import { json, problemResponse } from "./output";

/** For a process that cannot serve the database's schema. It is alive, so no supervisor kills it in a migration. */
export function createOutOfService(why: string): Hono<ApiEnv> {
  const refusal = new ProblemError("unavailable", `${why} This request changed nothing: send it again.`, {}, 2);
  return new Hono<ApiEnv>().get("/healthz", () => json({ status: "ok" })).all("*", (c) => problemResponse(c, refusal));
}
