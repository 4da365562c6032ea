import { z } from "zod";
import { type Environment, parseFields, wholeNumber } from "../platform/setting-checks";
import type { Limits } from "./contract";

/** The settings that say how much any provider may be asked. Each replaces what its connector knows, and 0 is no limit. */

const FIELDS = {
  RATE_LIMIT: wholeNumber(0, 100_000).optional(),
  DAILY_QUOTA: wholeNumber(0, 1_000_000_000).optional(),
};

export type GivenLimits = { [Ending in keyof typeof FIELDS]?: number };

/** `prefix` ends in its underscore. */
export function limitFields<Prefix extends string>(
  prefix: Prefix,
): Record<`${Prefix}${keyof typeof FIELDS}`, typeof FIELDS.RATE_LIMIT> {
  return Object.fromEntries(Object.entries(FIELDS).map(([ending, field]) => [prefix + ending, field])) as never;
}

export function readLimits(prefix: string, given: Environment): GivenLimits {
  const values = Object.keys(FIELDS).map((ending) => [ending, given[prefix + ending]]);
  return parseFields(z.object(FIELDS), Object.fromEntries(values), prefix);
}

export function withLimits<Provider extends { limits?: Limits }>(provider: Provider, given: GivenLimits): Provider {
  const { RATE_LIMIT: perSecond, DAILY_QUOTA: perDay } = given;
  const limits = { ...provider.limits };
  // An account with a rate of its own does not have the published total either.
  if (perSecond !== undefined)
    Object.assign(limits, { perSecond: perSecond || undefined, accountPerSecond: undefined });
  if (perDay !== undefined) limits.perDay = perDay || undefined;
  return { ...provider, limits };
}
