import type { MiddlewareHandler } from "hono";
import { AT_CAPACITY, MOST_AT_ONCE } from "../engine/admission";
import type { ApiEnv } from "./context";

type Admit = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** Work holds its place until it ends, even if its client has hung up, so no queue behind this can outgrow `most`. */
export function createAdmission(kind: keyof typeof AT_CAPACITY): Admit {
  const most = MOST_AT_ONCE[kind];
  let underWay = 0;
  return async (work) => {
    if (underWay >= most) throw AT_CAPACITY[kind];
    underWay++;
    try {
      return await work();
    } finally {
      underWay--;
    }
  };
}

/** Comes first, so that a refusal reads no body and asks the database nothing. */
export function capacityGuard(): MiddlewareHandler<ApiEnv> {
  const [change, read] = [createAdmission("changes"), createAdmission("reads")];
  return (c, next) => (c.req.method === "GET" ? read : change)(next);
}
