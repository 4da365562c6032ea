import type { z } from "zod";
import type { ProblemCode } from "../orders/problems";
import type { ApiContext, ApiOptions } from "./context";

/** One declaration gives both the handler and its OpenAPI entry. A handler validates for itself, after its key. */
export interface Route {
  method: "get" | "post" | "put" | "patch" | "delete";
  /** With a name in braces, such as `{id}`, for a parameter. */
  path: string;
  name: string;
  summary: string;
  body?: z.ZodType;
  query?: z.ZodObject;
  success: { status: number; description: string; schema?: z.ZodType };
  /** Beside those that every route of its kind can give. */
  problems?: ProblemCode[];
  /** The work can outlast the request. */
  waits?: boolean;
  /** A POST that changes nothing, so it needs no `Idempotency-Key` and ignores one. */
  keyless?: boolean;
  handle(c: ApiContext, options: ApiOptions): Promise<Response>;
}

export const PARAMETER = /\{(\w+)\}/;
